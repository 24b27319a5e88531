import type { Person } from '../../mail/person.ts';
import type { Kind } from '../../patch/analyse.ts';
import { toRecord, type MailRecord } from '../../patch/record.ts';
import { emptyTally, loadTallies, type Tally } from '../../store/read/credits.ts';
import { loadPosts, type StoredPost } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { readAnalysis } from './mail.ts';
import { loadStandings, type Standing } from './mail-status.ts';
import { toIso } from './time.ts';

export type ArchiveRecord = MailRecord & Standing;

/** A mail as lists show it, made without parsing the mail again. */
export interface Summary extends Standing {
  messageId: string;
  subject: string | null;
  from: Person;
  date: string | null;
  kind: Kind;
  /** The subject of a patch or cover without its tags. */
  title: string | null;
  /** Such as RFC and for-next. */
  prefixes: string[];
  added: number | null;
  removed: number | null;
  damaged: boolean;
  /** Trailers in the patch and in replies to it, each person once. */
  tally: Tally;
}

const MAILS_PER_LOAD = 200;

export async function readRecord(db: Database, row: MessageRow): Promise<ArchiveRecord> {
  const standingOf = await loadStandings(db, [row]);
  return { ...toRecord(await readAnalysis(db, row.id)), ...standingOf(row) };
}

export async function loadInOrder(db: Database, ids: number[]): Promise<StoredPost[]> {
  const byId = new Map((await loadPosts(db, 'id', ids)).map((stored) => [stored.row.id, stored]));
  return ids.flatMap((id) => byId.get(id) ?? []);
}

export async function* streamRecords(db: Database, ids: number[]): AsyncGenerator<ArchiveRecord> {
  for (let at = 0; at < ids.length; at += MAILS_PER_LOAD) {
    const rows = (await loadInOrder(db, ids.slice(at, at + MAILS_PER_LOAD))).map(({ row }) => row);
    const standingOf = await loadStandings(db, rows);
    for (const row of rows) yield { ...toRecord(await readAnalysis(db, row.id)), ...standingOf(row) };
  }
}

export async function summarise(db: Database, stored: StoredPost[]): Promise<Summary[]> {
  const standingOf = await loadStandings(
    db,
    stored.map(({ row }) => row),
  );
  const tallies = await loadTallies(
    db,
    stored.flatMap(({ row }) => (row.kind === 'patch' ? row.id : [])),
  );
  return stored.map(({ row, post }) => {
    const diff = post.kind === 'patch' ? post.proposal : undefined;
    return {
      messageId: post.messageId,
      subject: post.subject,
      from: post.from,
      date: toIso(post.date),
      kind: post.kind,
      title: post.proposal?.title ?? null,
      prefixes: post.proposal?.prefixes ?? [],
      added: diff?.added ?? null,
      removed: diff?.removed ?? null,
      damaged: row.damaged === 1,
      tally: tallies.get(row.id) ?? emptyTally(),
      ...standingOf(row),
    };
  });
}
