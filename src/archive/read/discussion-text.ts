// A discussion as compact text, a page at a time.
import { group, sort } from 'd3-array';
import { SUSPECT } from '../../assemble/mail-facts.ts';
import { buildThreads, readingOrder } from '../../assemble/threads.ts';
import type { Person } from '../../mail/person.ts';
import type { Analysis } from '../../patch/analyse.ts';
import { condense, saidIn } from '../../patch/condense.ts';
import { unmarkedQuoteStart } from '../../patch/quotes.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { findByMessageIds, loadMails, loadRows, type IndexedMail } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { BadInput } from '../errors.ts';
import { toIso } from '../phrases/time.ts';
import { readAnalysis } from './mail.ts';
import { readRevisions } from './series-record.ts';

export interface MailText {
  /** Its place in the whole discussion, from 1. */
  number: number;
  messageId: string;
  from: Person;
  date: string | null;
  /** Absent for a reply that keeps its parent's subject. */
  subject?: string;
  /** Present if it may be forged. */
  suspect?: boolean;
  /** The number of the mail that it answers. */
  answers: number | null;
  text: string;
}

export interface DiscussionText {
  items: MailText[];
  /** How many mails the whole discussion has, and how many follow this page. */
  total: number;
  remaining: number;
  /** How many more mails its series' history has, on other patches or revisions. */
  elsewhere: number;
  next: string | null;
}

interface Selection {
  mails: IndexedMail[];
  elsewhere: number;
  /** The ids of the patches that are there only for the replies to them. */
  anchors?: Set<number>;
}

export interface TextOptions {
  diffs?: boolean;
  cursor?: string;
  /** About how many characters a page has. */
  size?: number;
}

export const TEXT_PAGE = { DEFAULT: 40_000, LEAST: 1000, MOST: 1_000_000 };
/** About what a mail's heading takes. */
const HEADING_SIZE = 150;
/** Each mail is parsed, so this bounds the time that a page of large mails with few words takes. */
const MAX_PARSED_BYTES = 20_000_000;
/** A shorter paragraph is no longer than the note that would stand for it. */
const MIN_REPEATED_LENGTH = 80;
const MAX_ANCESTORS = 3;
/** Talk about one patch strays to its neighbours, so a history with no more replies than this is given whole. */
const MAX_REPLIES_OF_WHOLE = 40;

/** Threads by the date of their first mail, and each in reading order. */
function inOrder(mails: IndexedMail[]) {
  const threads = [...group(mails, ({ row }) => row.thread).values()].map((thread) =>
    readingOrder(buildThreads(thread.map(({ facts }) => facts))),
  );
  return sort(threads, ([first]) => first?.mail.date ?? 0).flat();
}

type Node = ReturnType<typeof inOrder>[number];

const plainSubject = ({ mail }: Node) =>
  (mail.subject ?? '').replace(/^(?:\s*(?:re|aw|fwd?):|\s*\[[^\]]*\])*/i, '').replace(/\s+/g, '');

/** A revision mostly repeats the message of the one before, perhaps wrapped anew. `seen` has the page's paragraphs, with their mails' numbers. */
function withoutRepeats(text: string, number: number, seen: Map<string, number>): string {
  const runs: { paragraphs: string[]; firsts: Set<number> }[] = [];
  for (const paragraph of text.split('\n\n')) {
    const words = paragraph.replace(/\s+/g, ' ').trim();
    const first = seen.get(words) ?? number;
    seen.set(words, first);
    if (first === number || !runs.at(-1)?.firsts.size) runs.push({ paragraphs: [], firsts: new Set() });
    runs.at(-1)?.paragraphs.push(paragraph);
    if (first !== number) runs.at(-1)?.firsts.add(first);
  }
  const parts = runs.map(({ paragraphs, firsts }) => {
    const whole = paragraphs.join('\n\n');
    return firsts.size > 0 && whole.length >= MIN_REPEATED_LENGTH
      ? `[as in #${[...firsts].join(', #')}]`
      : whole;
  });
  return parts.join('\n\n');
}

/** The mails that one may repeat without marks. */
async function readRepeated(db: Database, node: Node, analysis: Analysis): Promise<Analysis[]> {
  const ancestors: Analysis[] = [];
  const hasUnmarkedQuote = analysis.sections.some(({ lines }) => unmarkedQuoteStart(lines) < lines.length);
  for (let at = node.parent; hasUnmarkedQuote && at && ancestors.length < MAX_ANCESTORS; at = at.parent)
    ancestors.push(await readAnalysis(db, at.mail.id));
  return ancestors;
}

/** A cursor names a mail and not a place, since a new reply moves those after it. */
function startOf(nodes: Node[], cursor: string | undefined): [at: number, offset: number] {
  if (!cursor) return [0, 0];
  const [, id, offset] = /^(\d{1,15})-(\d{1,9})$/.exec(cursor) ?? [];
  const at = nodes.findIndex(({ mail }) => mail.id === Number(id));
  if (at < 0) throw new BadInput(`expected the cursor of a page of this discussion, got "${cursor}"`);
  return [at, Number(offset)];
}

export async function readDiscussionText(
  db: Database,
  { mails, elsewhere, anchors }: Selection,
  { diffs = false, cursor, size = TEXT_PAGE.DEFAULT }: TextOptions,
): Promise<DiscussionText> {
  const nodes = inOrder(mails);
  const numbers = new Map(nodes.map((node, at) => [node, at + 1]));
  const [items, seen] = [[] as MailText[], new Map<string, number>()];
  let [at, offset] = startOf(nodes, cursor);
  for (let [room, parsed, node] = [size, 0, nodes[at]]; node && parsed < MAX_PARSED_BYTES; node = nodes[at]) {
    const { mail, parent } = node;
    const analysis = await readAnalysis(db, mail.id);
    const ancestors = await readRepeated(db, node, analysis);
    for (const { bytes } of [analysis, ...ancestors].flatMap(({ sections }) => sections))
      parsed += bytes.length;
    const whole = anchors?.has(mail.id)
      ? '[another patch of the series]'
      : condense(analysis, { diffs, wasSaid: saidIn(ancestors) }).slice(offset);
    const isLong = whole.length > size;
    const rest = mail.seriesPart && !isLong && !diffs ? withoutRepeats(whole, at + 1, seen) : whole;
    if (items.length > 0 && rest.length + HEADING_SIZE > room) break;
    const text = isLong ? rest.slice(0, rest.lastIndexOf('\n', size) + 1 || size) : rest;
    const keepsSubject = parent && !mail.seriesPart && plainSubject(parent) === plainSubject(node);
    items.push({
      number: at + 1,
      messageId: mail.messageId,
      from: mail.from,
      ...(mail.relay === SUSPECT && { suspect: true }),
      date: toIso(mail.date),
      ...(!keepsSubject && { subject: mail.subject ?? '' }),
      answers: (parent && numbers.get(parent)) ?? null,
      text,
    });
    room -= text.length + HEADING_SIZE;
    [at, offset] = text.length < rest.length ? [at, offset + text.length] : [at + 1, 0];
  }
  const next = nodes[at] ? `${nodes[at]?.mail.id}-${offset}` : null;
  return { items, total: nodes.length, remaining: nodes.length - at, elsewhere, next };
}

export const SCOPES = ['mail', 'thread', 'series'] as const;
export type Scope = (typeof SCOPES)[number];

/** The threads of every revision of the series that a mail is in, or answers. */
async function findRevisionThreads(db: Database, row: MessageRow): Promise<number[]> {
  const [discussed] = row.series === null && row.about ? await loadRows(db, 'id', [row.about]) : [];
  const series = row.series ?? discussed?.series;
  const keys = series
    ? await findByMessageIds(
        db,
        (await readRevisions(db, series)).map(({ key }) => key),
      )
    : [];
  const members = await loadRows(
    db,
    'series',
    keys.map(({ id }) => id),
  );
  return [...new Set([row.thread, ...members.map(({ thread }) => thread)])];
}

export async function readThreadText(
  { read: db }: Store,
  { row, scope, ...options }: TextOptions & { row: MessageRow; scope: Scope },
): Promise<DiscussionText> {
  const threads = await findRevisionThreads(db, row);
  const mails = await (scope === 'mail'
    ? loadMails(db, 'id', [row.id])
    : loadMails(db, 'thread', scope === 'series' ? threads : [row.thread]));
  const elsewhere = (await loadRows(db, 'thread', threads)).length - mails.length;
  return readDiscussionText(db, { mails, elsewhere }, options);
}

/** The revisions of one patch and the covers of their series, with the replies to them. */
export async function loadDiscussionOf(db: Database, patches: MessageRow[]): Promise<Selection> {
  const all = await loadMails(db, 'thread', new Set(patches.map(({ thread }) => thread)));
  const series = new Set(patches.map((patch) => patch.series));
  const covers = all.filter(
    ({ row }) => row.series !== null && row.kind !== 'patch' && series.has(row.series),
  );
  const replies = all.filter(({ row }) => row.series === null);
  const isWhole = replies.length <= MAX_REPLIES_OF_WHOLE;
  const topics = new Set([...patches, ...covers.map(({ row }) => row)].map(({ id }) => id));
  const discussed = new Set(isWhole ? replies.map(({ row }) => row.about) : []);
  const anchors = new Set(all.flatMap(({ row: { id } }) => (discussed.has(id) && !topics.has(id) ? id : [])));
  const mails = all.filter(
    ({ row }) =>
      topics.has(row.id) ||
      anchors.has(row.id) ||
      (row.series === null && (isWhole || topics.has(row.about ?? 0))),
  );
  return { mails, anchors, elsewhere: all.length - mails.length + anchors.size };
}

/** All of a mail's text, decoded. */
export async function readMailText({ read: db }: Store, { row }: { row: MessageRow }): Promise<string> {
  return (await readAnalysis(db, row.id)).sections.map(({ lines }) => lines.join('\n')).join('\n\n');
}
