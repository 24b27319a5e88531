import { anyText, FIELDS } from './fields.ts';
import { withSeriesTerms } from './series-terms.ts';
import { tokenise, type Token } from './tokens.ts';
import { EVERYTHING, positiveTextTerms, QueryError, type Query } from './tree.ts';

export const MAX_QUERY_BYTES = 16 * 1024;
export const MAX_QUERY_DEPTH = 16;
const MAX_QUERY_TERMS = 400;
/** A word start of one or two characters stands for so many words that it reads much of the index. */
const SHORT_WORD_START_LENGTH = 2;
const MAX_SHORT_WORD_STARTS = 8;

function countShortWordStarts(query: Query): number {
  return positiveTextTerms(query).filter(
    ({ prefix, words }) => prefix && (words.at(-1) ?? '').length <= SHORT_WORD_START_LENGTH,
  ).length;
}

function combine(type: 'and' | 'or', found: (Query | null)[]): Query | null {
  const parts = found.filter((part) => part !== null);
  return parts.length > 1 ? { type, parts } : (parts[0] ?? null);
}

/** NOT binds tightest, then AND (written or implied), then OR. */
class Parser {
  private at = 0;
  private shortWordStarts = 0;

  constructor(
    private readonly tokens: Token[],
    private readonly now: number,
  ) {}

  parseAll(): Query | null {
    const query = this.parseOr(null, 0);
    const stray = this.tokens[this.at];
    if (stray)
      throw new QueryError(
        'this ")" has no matching "("; put text with a lone bracket in quotes',
        stray.position,
      );
    return query;
  }

  private accept(type: Token['type']): boolean {
    const found = this.tokens[this.at]?.type === type;
    if (found) this.at++;
    return found;
  }

  private parseOr(field: string | null, depth: number): Query | null {
    const parts = [this.parseAnd(field, depth)];
    while (this.accept('OR')) parts.push(this.parseAnd(field, depth));
    return combine('or', parts);
  }

  private parseAnd(field: string | null, depth: number): Query | null {
    const parts = [this.parseTerm(field, depth)];
    for (let next; (next = this.tokens[this.at]) && next.type !== 'OR' && next.type !== ')';) {
      this.accept('AND');
      parts.push(this.parseTerm(field, depth));
    }
    return combine('and', parts);
  }

  private parseValue(field: string | null, { text, position, isPlain }: Token): Query | null {
    const term = (FIELDS.get(field ?? '') ?? anyText)({ text, position, now: this.now });
    if (isPlain && field === null && term?.type === 'text') return { ...term, plain: text };
    if (term) this.shortWordStarts += countShortWordStarts(term);
    if (this.shortWordStarts > MAX_SHORT_WORD_STARTS)
      throw new QueryError(
        `the query has more than ${MAX_SHORT_WORD_STARTS} words with only one or two characters before the "*"; write more of each word`,
        position,
      );
    return term;
  }

  private parseTerm(field: string | null, depth: number): Query | null {
    const before = this.tokens[this.at - 1];
    const token = this.tokens[this.at++];
    if (!token) throw new QueryError(`a term must follow "${before?.text}"`, before?.position ?? 0);
    if (depth > MAX_QUERY_DEPTH)
      throw new QueryError(`the query nests deeper than ${MAX_QUERY_DEPTH} levels`, token.position);
    switch (token.type) {
      case '-':
      case 'NOT': {
        const part = this.parseTerm(field, depth + 1);
        return part && { type: 'not', part };
      }
      case 'field': {
        const term = this.parseTerm(token.text, depth);
        if (!term)
          throw new QueryError(`the value of "${token.text}:" has no letter or digit`, token.position);
        return term;
      }
      case '(': {
        if (this.accept(')')) return null;
        const group = this.parseOr(field, depth + 1);
        if (!this.accept(')')) throw new QueryError('this "(" is never closed', token.position);
        return group;
      }
      case 'value':
        return this.parseValue(field, token);
      default:
        throw new QueryError(`a term must come before "${token.text}"`, token.position);
    }
  }
}

export function tokensWithinLimits(text: string, isLenient = false): Token[] {
  if (Buffer.byteLength(text) > MAX_QUERY_BYTES) {
    throw new QueryError(`the query is longer than ${MAX_QUERY_BYTES / 1024} KB`, 0);
  }
  const tokens = tokenise(text.replaceAll('\0', ' '), isLenient);
  const excess = tokens.filter(({ type }) => type === 'value')[MAX_QUERY_TERMS];
  if (excess) throw new QueryError(`the query has more than ${MAX_QUERY_TERMS} terms`, excess.position);
  return tokens;
}

/** `now` is the time that dates such as `2.weeks.ago` count from. */
export function parseTokens(tokens: Token[], now: number): Query {
  if (tokens.length === 0) return EVERYTHING;
  const query = new Parser(tokens, now).parseAll();
  if (!query) throw new QueryError('the query has no letter or digit, and punctuation is not indexed', 0);
  return query;
}

export function parseQuery(text: string, now: number): Query {
  return withSeriesTerms(parseTokens(tokensWithinLimits(text), now));
}

export function isValidQuery(q: string): boolean {
  try {
    parseQuery(q, Date.now());
    return true;
  } catch (error) {
    if (error instanceof QueryError) return false;
    throw error;
  }
}
