// A watch is a mail or digest webhook that a contributor owns.
import { parseQuery } from '../../query/parse.ts';
import type { ExactField, Flag, Query } from '../../query/tree.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { EventType } from '../../store/durable-schema.ts';
import {
  countQueryWatches,
  deleteWebhook,
  loadWatches,
  type WebhookRow,
} from '../../store/events/webhooks.ts';
import { loadRows } from '../../store/index/messages.ts';
import type { Database } from '../../store/schema.ts';
import { BadInput, NotFound, Unprocessable } from '../errors.ts';
import { saveWebhook } from '../notifications/webhooks.ts';
import { loadAddressesOf } from '../people/contributors.ts';
import { requireMail } from '../read/mail.ts';
import { requireTracked } from '../tracking/targets.ts';
import { requireText } from '../tracking/validate.ts';
import { inTransaction } from '../transaction.ts';

export const WATCH_KINDS = ['series', 'path', 'search'] as const;
export const WATCH_FORMATS = ['mail', 'digest'] as const;

/** Each query is tested on each new mail, under the write lock. */
export const WATCH_LIMITS = { perPerson: 20, queriesInAll: 500, queryLength: 200, terms: 12 };
/** The other terms read a whole table, however few mails they are asked about. */
const CHEAP_FIELDS: ExactField[] = ['mid', 'thread', 'list', 'patchid', 'state', 'project'];
const CHEAP_FLAGS: Flag[] = [
  'patch',
  'cover',
  'pull',
  'reply',
  'other',
  'unsigned',
  'verified',
  'unverified',
  'suspect',
  'series',
  'diff',
  'attachment',
];
const MIN_WORD_START = 4;

export interface NewWatch {
  kind: (typeof WATCH_KINDS)[number];
  /** A Message-ID, a path or a query. */
  what: string;
  format: (typeof WATCH_FORMATS)[number];
}

/** A test of a whole series stays one term, which is not cheap. */
function termsOf(query: Query): Query[] {
  if (query.type === 'and' || query.type === 'or') return query.parts.flatMap(termsOf);
  return query.type === 'not' ? termsOf(query.part) : [query];
}

function isCheap(term: Query): boolean {
  if (term.type === 'text') return !term.prefix || (term.words.at(-1) ?? '').length >= MIN_WORD_START;
  if (term.type === 'exact') return CHEAP_FIELDS.includes(term.field);
  if (term.type === 'flag') return CHEAP_FLAGS.includes(term.flag);
  return term.type === 'range' && term.field !== 'active';
}

function requireCheap(query: string): string {
  requireText('the search', query, WATCH_LIMITS.queryLength);
  const terms = termsOf(parseQuery(query, Date.now()));
  if (terms.length === 0)
    throw new BadInput('expected something to watch, got a search that matches all mail');
  if (terms.length > WATCH_LIMITS.terms)
    throw new BadInput(`expected a search of at most ${WATCH_LIMITS.terms} terms, got ${terms.length}`);
  if (!terms.every(isCheap))
    throw new BadInput(
      `a watch can search for words, senders, files, lists, projects, "state:" and kinds of mail, with at least ${MIN_WORD_START} letters before a "*"; the search's Atom feed takes any other term, such as "is:open"`,
    );
  return query;
}

async function toFilter(db: Database, { kind, what: typed, format }: NewWatch) {
  const what = typed.trim();
  if (what === '') throw new BadInput(`expected a ${kind} to watch, got nothing`);
  if (kind === 'series') {
    const row = await requireMail(db, what);
    requireTracked(row);
    const [key = row] = await loadRows(db, 'id', [row.series ?? row.id]);
    return { series: key.message_id, query: null, events: null };
  }
  const query = requireCheap(kind === 'path' ? `file:"${what.replace(/["“”]/g, '')}"` : what);
  const events: EventType[] = [kind === 'path' ? 'series.completed' : 'message.received'];
  return { series: null, query, events: format === 'mail' ? events : null };
}

export type Watch = Pick<WebhookRow, 'id' | 'owner' | 'format' | 'series' | 'query'>;

/** Someone whose address a mailed link has proven. */
export interface Contributor {
  address: string;
  /** That one, and its aliases. */
  addresses: string[];
  /** Those under all the addresses. */
  watches: Watch[];
}

export async function readContributor(db: Database, address: string): Promise<Contributor> {
  const addresses = await loadAddressesOf(db, address);
  const rows = await loadWatches(db, addresses);
  const watches = rows.map(({ id, owner, format, series, query }) => ({ id, owner, format, series, query }));
  return { address, addresses, watches };
}

/** Watching the same thing again changes nothing. */
export function addWatch(store: Store, address: string, watch: NewWatch): Promise<void> {
  return inTransaction(store, async (tx) => {
    const { series, query, events } = await toFilter(tx.db, watch);
    const { watches: own } = await readContributor(tx.db, address);
    if (own.some((each) => each.series === series && each.query === query && each.format === watch.format))
      return;
    if (own.length >= WATCH_LIMITS.perPerson)
      throw new Unprocessable(
        `you have ${WATCH_LIMITS.perPerson} watches, which is the limit; stop one first`,
      );
    if (query && (await countQueryWatches(tx.db)) >= WATCH_LIMITS.queriesInAll)
      throw new Unprocessable(
        "this archive can watch no more paths and searches; use the search's Atom feed",
      );
    await saveWebhook(
      tx,
      { url: `mailto:${address}`, format: watch.format, query, events },
      { owner: address, series },
    );
  });
}

export function stopWatch(store: Store, address: string, id: number): Promise<void> {
  return inTransaction(store, async ({ db }) => {
    if (!(await readContributor(db, address)).watches.some((watch) => watch.id === id))
      throw new NotFound('you have no such watch');
    await deleteWebhook(db, id);
  });
}
