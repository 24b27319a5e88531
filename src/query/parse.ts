import { anyText, FIELDS } from './fields.ts';
import { tokenise, type Token } from './tokens.ts';
import { EVERYTHING, QueryError, type Query } from './tree.ts';

export const MAX_QUERY_BYTES = 16 * 1024;
export const MAX_QUERY_DEPTH = 16;
const MAX_QUERY_TERMS = 400;

function combine(type: 'and' | 'or', found: (Query | null)[]): Query | null {
  const parts = found.filter((part) => part !== null);
  return parts.length > 1 ? { type, parts } : (parts[0] ?? null);
}

/** NOT binds tightest, then AND (written or implied), then OR. */
class Parser {
  private at = 0;

  constructor(
    private readonly tokens: Token[],
    private readonly now: number,
  ) {}

  whole(): Query | null {
    const query = this.alternatives(null, 0);
    const stray = this.tokens[this.at];
    if (stray)
      throw new QueryError('this ")" closes nothing; put text with a lone bracket in quotes', stray.position);
    return query;
  }

  private accept(type: Token['type']): boolean {
    const found = this.tokens[this.at]?.type === type;
    if (found) this.at++;
    return found;
  }

  private alternatives(field: string | null, depth: number): Query | null {
    const parts = [this.conjunction(field, depth)];
    while (this.accept('OR')) parts.push(this.conjunction(field, depth));
    return combine('or', parts);
  }

  private conjunction(field: string | null, depth: number): Query | null {
    const parts = [this.term(field, depth)];
    for (let next; (next = this.tokens[this.at]) && next.type !== 'OR' && next.type !== ')';) {
      this.accept('AND');
      parts.push(this.term(field, depth));
    }
    return combine('and', parts);
  }

  private term(field: string | null, depth: number): Query | null {
    const before = this.tokens[this.at - 1];
    const token = this.tokens[this.at++];
    if (!token) throw new QueryError(`a term must follow "${before?.text}"`, before?.position ?? 0);
    if (depth > MAX_QUERY_DEPTH)
      throw new QueryError(`the query nests deeper than ${MAX_QUERY_DEPTH} levels`, token.position);
    switch (token.type) {
      case '-':
      case 'NOT': {
        const part = this.term(field, depth + 1);
        return part && { type: 'not', part };
      }
      case 'field': {
        const term = this.term(token.text, depth);
        if (!term)
          throw new QueryError(`the value of "${token.text}:" has no letter or digit`, token.position);
        return term;
      }
      case '(': {
        if (this.accept(')')) return null;
        const group = this.alternatives(field, depth + 1);
        if (!this.accept(')')) throw new QueryError('this "(" is never closed', token.position);
        return group;
      }
      case 'value':
        return (FIELDS.get(field ?? '') ?? anyText)({
          text: token.text,
          position: token.position,
          now: this.now,
        });
      default:
        throw new QueryError(`a term must come before "${token.text}"`, token.position);
    }
  }
}

/** Reads search text. `now` is the time that dates such as `2.weeks.ago` count from. */
export function parseQuery(text: string, now: number): Query {
  if (Buffer.byteLength(text) > MAX_QUERY_BYTES) {
    throw new QueryError(`the query is longer than ${MAX_QUERY_BYTES / 1024} KB`, 0);
  }
  const tokens = tokenise(text.replaceAll('\0', ' '));
  if (tokens.length === 0) return EVERYTHING;
  const excess = tokens.filter(({ type }) => type === 'value')[MAX_QUERY_TERMS];
  if (excess) throw new QueryError(`the query has more than ${MAX_QUERY_TERMS} terms`, excess.position);
  const query = new Parser(tokens, now).whole();
  if (!query) throw new QueryError('the query has no letter or digit, and punctuation is not indexed', 0);
  return query;
}
