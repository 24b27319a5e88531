// Many a repair names the commit at fault only in its message, with no Fixes trailer.
import { sort } from 'd3-array';
import type { Query } from '../../query/tree.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadMails } from '../../store/index/messages.ts';
import { readAnalysis } from '../read/mail.ts';
import { findPatches, firstOfEachTitle, toLead, type Lead } from './lookalikes.ts';

const SHORTEST_ID = 7;
const MAX_CANDIDATES = 10;
const MAX_LISTED = 5;

const inBody = (...words: string[]): Query => ({ type: 'text', fields: ['body'], words, prefix: true });

/** The newest revisions of the patches whose message names the commit. `known` has titles that are listed elsewhere. */
export async function findNamingPatches(
  store: Store,
  list: string | undefined,
  hash: string,
  known: string[],
): Promise<Lead[]> {
  const start = hash.slice(0, SHORTEST_ID);
  const terms: Query[] = [inBody(start), { type: 'not', part: inBody('base', 'commit', start) }];
  const { ids } = await findPatches(store, list, terms, MAX_CANDIDATES);
  if (ids.length === 0) return [];
  const mails = await loadMails(store.read, 'id', ids);
  const newest = sort(
    mails.filter(({ row }) => row.state !== 'superseded'),
    ({ row }) => -row.date,
  );
  const leads: Lead[] = [];
  for (const mail of firstOfEachTitle(newest, known).slice(0, MAX_LISTED)) {
    const { sections } = await readAnalysis(store.read, mail.row.id);
    const message = sections.flatMap(({ lines, files }) => lines.slice(0, files[0]?.start)).join('\n');
    // Another commit may start with the same digits.
    if (message.match(/\b[0-9a-f]{7,64}\b/g)?.some((id) => hash.startsWith(id))) leads.unshift(toLead(mail));
  }
  return leads;
}
