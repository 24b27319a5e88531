import { tokenise, type Token } from '../../query/tokens.ts';

/** A mail is of one kind, so choosing one of these drops the others. */
const KINDS = ['is:patch', 'is:cover', 'is:reply', 'is:pull'];

function outsideBrackets(tokens: Token[]): Token[] {
  let depth = 0;
  return tokens.filter(({ type }) => {
    if (type === '(') depth++;
    const isOutside = depth === 0;
    if (type === ')') depth--;
    return isOutside;
  });
}

/** Removes a filter that applies to the whole query. Returns null when the query has no such filter. */
function removeFilter(q: string, filter: string): string | null {
  const tokens = tokenise(q);
  for (const { type, text, position } of outsideBrackets(tokens)) {
    if (type !== 'field') continue;
    const at = tokens.findIndex((token) => token.position === position);
    const [before, value, after, following] = [tokens[at - 1], ...tokens.slice(at + 1, at + 4)];
    if (`${text}:${value?.text}`.toLowerCase() !== filter || before?.type === '-' || before?.type === 'NOT')
      continue;
    const start = before?.type === 'AND' ? before.position : position;
    const rest = !before && after?.type === 'AND' ? following : after;
    return `${q.slice(0, start)}${rest ? q.slice(rest.position) : ''}`.trim();
  }
  return null;
}

/** Removes the filter from the query, or adds it. A query with OR is bracketed, so the filter covers all of it. */
export function toggleFilter(q: string, filter: string): { q: string; isOn: boolean } {
  if (outsideBrackets(tokenise(q)).some(({ type }) => type === 'OR'))
    return { q: `(${q}) ${filter}`, isOn: false };
  const removed = removeFilter(q, filter);
  if (removed !== null) return { q: removed, isOn: true };
  const exclusive = KINDS.includes(filter) ? KINDS : [];
  const rest = exclusive.reduce((text, other) => removeFilter(text, other) ?? text, q);
  return { q: `${rest} ${filter}`.trim(), isOn: false };
}
