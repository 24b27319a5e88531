import { tokenise, type Token } from '../../query/tokens.ts';

/** A mail is of one kind, so choosing one of these drops the others. */
const KINDS = ['is:patch', 'is:cover', 'is:reply', 'is:pull'];

/** The form is also shown beside a ranked query, or one with a mistake, which may have a lone quotation mark. */
function tokensOf(q: string): Token[] {
  return tokenise(q, (q.match(/["“”]/g)?.length ?? 0) % 2 === 1);
}

function outsideBrackets(tokens: Token[]): Token[] {
  let depth = 0;
  return tokens.filter(({ type }) => {
    if (type === '(') depth++;
    const isOutside = depth === 0;
    if (type === ')') depth--;
    return isOutside;
  });
}

/** Whether the query has an OR outside brackets, so that no term of it applies to all of it. */
export function hasOpenOr(q: string): boolean {
  return q.includes('OR') && outsideBrackets(tokensOf(q)).some(({ type }) => type === 'OR');
}

/** The `field:value` terms that apply to the whole query, each with the query that is left without it. */
export function findFilters(q: string): { field: string; value: string; rest: string }[] {
  if (hasOpenOr(q)) return [];
  const tokens = tokensOf(q);
  return outsideBrackets(tokens).flatMap((token) => {
    const at = tokens.indexOf(token);
    const [before, value, after, following] = [tokens[at - 1], ...tokens.slice(at + 1, at + 4)];
    if (token.type !== 'field' || value?.type !== 'value' || before?.type === '-' || before?.type === 'NOT')
      return [];
    const start = before?.type === 'AND' ? before.position : token.position;
    const next = !before && after?.type === 'AND' ? following : after;
    const rest = `${q.slice(0, start)}${next ? q.slice(next.position) : ''}`.trim();
    return { field: token.text, value: value.text, rest };
  });
}

function removeFilter(q: string, filter: string): string | null {
  if (!q.toLowerCase().includes(filter)) return null;
  return (
    findFilters(q).find(({ field, value }) => `${field}:${value}`.toLowerCase() === filter)?.rest ?? null
  );
}

/** Removes the filter from the query, or adds it. A query with OR is bracketed, so the filter covers all of it. */
export function toggleFilter(q: string, filter: string): { q: string; isOn: boolean } {
  if (hasOpenOr(q)) return { q: `(${q}) ${filter}`, isOn: false };
  const removed = removeFilter(q, filter);
  if (removed !== null) return { q: removed, isOn: true };
  const exclusive = KINDS.includes(filter) ? KINDS : [];
  const rest = exclusive.reduce((text, other) => removeFilter(text, other) ?? text, q);
  return { q: `${rest} ${filter}`.trim(), isOn: false };
}
