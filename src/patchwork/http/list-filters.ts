import { findUser } from '../model/users.ts';
import type { Database } from '../../store/schema.ts';
import type { Parameters } from './route.ts';
import { findSender, parseState } from './filters.ts';

const term = (prefix: string, value: string) => `${prefix}:"${value.replace(/["“”]/g, ' ').trim()}"`;

/** Writes the filters of Patchwork's list of patches as a search. Without any, that list is our queue. */
export async function searchOfFilters(db: Database, filters: Parameters): Promise<string | undefined> {
  const [state, submitter, delegate, q] = ['state', 'submitter', 'delegate', 'q'].map((name) =>
    filters[name]?.at(-1),
  );
  if (!(state ?? submitter ?? delegate ?? q)) return undefined;
  const terms = ['is:patch'];
  if (state !== '*') terms.push(state ? term('state', parseState(state) ?? state) : 'is:open');
  if (submitter) terms.push(term('from', (await findSender(db, submitter)) ?? submitter));
  if (delegate)
    terms.push(
      term('delegate', delegate === 'Nobody' ? 'none' : ((await findUser(db, delegate)) ?? delegate)),
    );
  if (q) terms.push(term('subject', q));
  return terms.join(' ');
}
