import { reviewsOf } from '../../assemble/mail-facts.ts';
import type { Person } from '../../mail/person.ts';
import type { Analysis, Kind } from '../../patch/analyse.ts';
import { toRecord, type MailRecord } from '../../patch/record.ts';
import { emptyTally, loadTallies, type Tally } from '../../store/read/credits.ts';
import { loadMails, type IndexedMail } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { loadFixFields, type FixFields } from '../references/fixes.ts';
import { readAnalysis } from './mail.ts';
import { loadMailStatuses, type MailStatus } from './mail-status.ts';
import { limitWarnings, statusWarnings } from './warnings.ts';
import { toIso } from '../phrases/time.ts';
import { filterRespaced } from '../../store/bases/respaced.ts';

export type ArchiveRecord = MailRecord & MailStatus & FixFields;

/** A mail as listings show it, which is built without parsing the mail again. */
export interface Summary extends MailStatus {
  messageId: string;
  subject: string | null;
  from: Person;
  date: string | null;
  kind: Kind;
  /** The subject of a patch or cover without its tags. */
  title: string | null;
  /** The tags in the subject, such as RFC and for-next. */
  prefixes: string[];
  added: number | null;
  removed: number | null;
  damaged: boolean;
  /** Counts of the review trailers in the patch and in replies to it. A repeated trailer counts once. */
  tally: Tally;
}

const MAILS_PER_LOAD = 200;

const patchIdsOf = (rows: MessageRow[]) => rows.flatMap(({ id, kind }) => (kind === 'patch' ? id : []));

function toArchiveRecord(
  analysis: Analysis,
  row: MessageRow,
  { isRespaced, ...status }: MailStatus & FixFields & { isRespaced: boolean },
): ArchiveRecord {
  const record = toRecord(analysis, row.received);
  if (isRespaced && record.patch) record.patch = { ...record.patch, damage: ['whitespace'] };
  const overLimit = limitWarnings(reviewsOf(analysis).reviewsOverLimit);
  return { ...record, warnings: [...record.warnings, ...overLimit, ...statusWarnings(status)], ...status };
}

async function loadRecordFields(db: Database, rows: MessageRow[]) {
  const statusOf = await loadMailStatuses(db, rows);
  const fixesOf = await loadFixFields(db, rows);
  const respaced = await filterRespaced(db, patchIdsOf(rows));
  return (row: MessageRow) => ({ ...statusOf(row), ...fixesOf(row), isRespaced: respaced.has(row.id) });
}

/** A caller that has parsed the mail already passes its `analysis`. */
export async function readRecord(db: Database, row: MessageRow, analysis?: Analysis): Promise<ArchiveRecord> {
  const fieldsOf = await loadRecordFields(db, [row]);
  return toArchiveRecord(analysis ?? (await readAnalysis(db, row.id)), row, fieldsOf(row));
}

export async function loadMailsInOrder(db: Database, ids: number[]): Promise<IndexedMail[]> {
  const byId = new Map((await loadMails(db, 'id', ids)).map((stored) => [stored.row.id, stored]));
  return ids.flatMap((id) => byId.get(id) ?? []);
}

export async function* streamRecords(db: Database, ids: number[]): AsyncGenerator<ArchiveRecord> {
  for (let at = 0; at < ids.length; at += MAILS_PER_LOAD) {
    const rows = (await loadMailsInOrder(db, ids.slice(at, at + MAILS_PER_LOAD))).map(({ row }) => row);
    const fieldsOf = await loadRecordFields(db, rows);
    for (const row of rows) yield toArchiveRecord(await readAnalysis(db, row.id), row, fieldsOf(row));
  }
}

export async function summarise(db: Database, stored: IndexedMail[]): Promise<Summary[]> {
  const statusOf = await loadMailStatuses(
    db,
    stored.map(({ row }) => row),
  );
  const patches = patchIdsOf(stored.map(({ row }) => row));
  const tallies = await loadTallies(db, patches);
  const respaced = await filterRespaced(db, patches);
  return stored.map(({ row, facts }) => {
    const heading = facts.kind === 'pull' && row.series === null ? undefined : facts.seriesPart;
    const diff = facts.kind === 'patch' ? facts.seriesPart : undefined;
    return {
      messageId: facts.messageId,
      subject: facts.subject,
      from: facts.from,
      date: toIso(facts.date),
      kind: facts.kind,
      title: heading?.title ?? null,
      prefixes: heading?.prefixes ?? [],
      added: diff?.added ?? null,
      removed: diff?.removed ?? null,
      damaged: row.damaged === 1 || respaced.has(row.id),
      tally: tallies.get(row.id) ?? emptyTally(),
      ...statusOf(row),
    };
  });
}
