// The queries for what lies with one user.

/** A search term for what was handed to a user. A query cannot hold a quotation mark, so the search ignores them in names. */
export function toDelegateTerm(name: string): string {
  return /^[\w.@-]+$/.test(name) ? `delegate:${name}` : `delegate:"${name.replaceAll('"', '')}"`;
}
