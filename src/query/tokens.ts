import { STATE_SUFFIX } from './check-term.ts';
import { FIELDS } from './fields.ts';
import { isCodeWithMinus, isPastedError, isPastedSubject, isValueOf } from './pasted.ts';
import { QueryError } from './tree.ts';

export interface Token {
  type: 'value' | 'field' | '(' | ')' | '-' | 'AND' | 'OR' | 'NOT';
  text: string;
  position: number;
  end: number;
  /** Whether the ranked search takes an unquoted value as plain words. */
  isPlain?: boolean;
}

/** A prefix needs its value right after the colon, so a pasted "net: fix" is plain text. */
const FIELD = /([a-z][a-z-]{0,20}):(?=[^\s)])/iy;
/** A star or a check's state may follow the closing mark, as in `check:"unit tests"=fail`. */
const QUOTED = new RegExp(`["“”]([^"“”]*)["“”](\\*?(?:${STATE_SUFFIX}\\b)?)`, 'iy');

/**
 * Splits a query. Brackets that open inside a word, as in `free(a, b)`, are part of the text. The ranked search is
 * lenient: there a minus before a word is text, and so is whatever else would be a mistake of syntax.
 */
export function tokenise(query: string, isLenient = false): Token[] {
  const tokens: Token[] = [];
  const isSubject = isPastedSubject(query);
  const isPasted = isSubject || (isLenient && isPastedError(query));
  let bracketsInText = 0;
  let at = 0;
  const take = (type: Token['type'], length: number, text = query.slice(at, at + length)) => {
    tokens.push({ type, text, position: at, end: at + length });
    at += length;
  };
  const takeWord = (length: number) => {
    const text = query.slice(at, at + length);
    tokens.push({
      type: 'value',
      text,
      position: at,
      end: at + length,
      ...(isLenient && { isPlain: !/\w\*$/.test(text) }),
    });
    at += length;
  };
  const matchHere = (pattern: RegExp, offset = 0) => {
    pattern.lastIndex = at + offset;
    return pattern.exec(query);
  };
  const fieldHere = (offset = 0) => {
    const name = matchHere(FIELD, offset)?.[1]?.toLowerCase();
    if (name === undefined || !FIELDS.has(name)) return null;
    const value = isLenient ? matchHere(/[^\s()"“”]*/y, offset + name.length + 1)?.[0] : '';
    return value && (value.startsWith('//') || (isPasted && !isValueOf(name, value))) ? null : name;
  };
  const isNegation = () => {
    const word = matchHere(/-[\p{L}\p{N}_"“(]\S*/uy)?.[0];
    if (word === undefined) return false;
    if (isLenient) return fieldHere(1) !== null || (!isPasted && /^-["“(]/.test(word));
    return fieldHere(1) !== null || !(isSubject || isCodeWithMinus(word));
  };
  const isOperatorText = (operator: string) =>
    isPasted && (isLenient || operator === 'NOT') && fieldHere(operator.length + 1) === null;
  const wordLength = () => {
    let end = at;
    for (; end < query.length && !/\s/.test(query.charAt(end)); end++) {
      if (query[end] === '(') bracketsInText++;
      if (query[end] !== ')') continue;
      if (bracketsInText === 0) break;
      bracketsInText--;
    }
    return end - at;
  };

  while (at < query.length) {
    const character = query.charAt(at);
    const followsField = tokens.at(-1)?.type === 'field';
    const field = followsField ? null : fieldHere();
    const operator = followsField ? undefined : matchHere(/(?:AND|OR|NOT)(?=[\s(]|$)/y)?.[0];
    if (/\s/.test(character)) at++;
    else if (character === '(' || (character === ')' && bracketsInText === 0)) take(character, 1);
    else if (!followsField && isNegation()) take('-', 1);
    else if (operator && isOperatorText(operator)) takeWord(operator.length);
    else if (operator === 'AND' || operator === 'OR' || operator === 'NOT') take(operator, operator.length);
    else if (field) take('field', field.length + 1, field);
    else if (/["“”]/.test(character)) {
      const quoted = matchHere(QUOTED);
      // An argument in pasted code is seldom the same twice.
      if (isLenient && bracketsInText > 0 && !followsField) takeWord(wordLength());
      else if (quoted) take('value', quoted[0].length, `${quoted[1]}${quoted[2]}`);
      else if ((isSubject || isLenient) && !followsField) at++;
      else throw new QueryError('this quotation mark is never closed', at);
    } else takeWord(wordLength());
  }
  if (isLenient) return withoutLoneOperators(withoutLoneBrackets(tokens));
  return isSubject ? withoutLoneBrackets(tokens) : tokens;
}

/** Drops unmatched brackets, because a pasted subject may hold a smiley or be cut short. */
function withoutLoneBrackets(tokens: Token[]): Token[] {
  const open: Token[] = [];
  const stray: Token[] = [];
  for (const token of tokens) {
    if (token.type === '(') open.push(token);
    else if (token.type === ')' && !open.pop()) stray.push(token);
  }
  const lone = new Set([...open, ...stray]);
  return tokens.filter((token) => !lone.has(token));
}

/** Drops the operators that lack a term on a side where they need one. */
function withoutLoneOperators(tokens: Token[]): Token[] {
  return tokens.filter(({ type }, at) => {
    if (type !== 'AND' && type !== 'OR' && type !== 'NOT' && type !== '-') return true;
    const [before = '(', after = ')'] = [tokens[at - 1]?.type, tokens[at + 1]?.type];
    const hasLeft = type === 'NOT' || type === '-' || before === 'value' || before === ')';
    const next = after === 'NOT' || after === '-' ? (tokens[at + 2]?.type ?? ')') : after;
    return hasLeft && (next === 'value' || next === 'field' || next === '(');
  });
}
