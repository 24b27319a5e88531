import { FIELDS } from './fields.ts';
import { QueryError } from './tree.ts';

export interface Token {
  type: 'value' | 'field' | '(' | ')' | '-' | 'AND' | 'OR' | 'NOT';
  text: string;
  position: number;
}

/** A prefix needs its value right after the colon, so a pasted "net: fix" is plain text. */
const FIELD = /([a-z][a-z-]{0,20}):(?=[^\s)])/iy;
const QUOTED = /["“”]([^"“”]*)["“”](\*?)/y;

/** Splits a query. Brackets that open inside a word, as in `free(a, b)`, are part of the text. */
export function tokenise(query: string): Token[] {
  const tokens: Token[] = [];
  let bracketsInText = 0;
  let at = 0;
  const take = (type: Token['type'], length: number, text = query.slice(at, at + length)) => {
    tokens.push({ type, text, position: at });
    at += length;
  };
  const matchHere = (pattern: RegExp) => {
    pattern.lastIndex = at;
    return pattern.exec(query);
  };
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
    const field = followsField ? null : matchHere(FIELD);
    const operator = followsField ? undefined : matchHere(/(?:AND|OR|NOT)(?=[\s(]|$)/y)?.[0];
    if (/\s/.test(character)) at++;
    else if (character === '(' || (character === ')' && bracketsInText === 0)) take(character, 1);
    else if (!followsField && matchHere(/-[\p{L}\p{N}_"“(]/uy)) take('-', 1);
    else if (operator === 'AND' || operator === 'OR' || operator === 'NOT') take(operator, operator.length);
    else if (field?.[1] && FIELDS.has(field[1].toLowerCase()))
      take('field', field[0].length, field[1].toLowerCase());
    else if (/["“”]/.test(character)) {
      const quoted = matchHere(QUOTED);
      if (!quoted) throw new QueryError('this quotation mark is never closed', at);
      take('value', quoted[0].length, `${quoted[1]}${quoted[2]}`);
    } else take('value', wordLength());
  }
  return tokens;
}
