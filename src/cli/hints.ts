import type { Hint } from '../query/hints.ts';
import { warn } from '../terminal/terminal.ts';
import { BadInput } from '../archive/errors.ts';
import { listHasMail } from '../archive/read/lists.ts';
import { findHints } from '../archive/search/hints.ts';
import type { Store } from '../store/dialect/dialect.ts';

export function warnOfHints(hints: Hint[]): void {
  for (const { message, query } of hints)
    warn(query === null ? message : `${message}. Did you mean: ${query}`);
}

/** Checks the options of a command that changes every match, and warns of what the query may have meant. */
export async function checkQuery(
  store: Store,
  q: string | undefined,
  list: string | undefined,
): Promise<void> {
  if (list !== undefined && q === undefined) throw new BadInput('--list limits a query, so it needs --query');
  if (list !== undefined && !(await listHasMail(store, list)))
    throw new BadInput(`the archive has no list "${list}"`);
  if (q !== undefined) warnOfHints(await findHints(store.read, q));
}
