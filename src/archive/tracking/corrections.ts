// A correction is a maintainer's word on a revision or a landing. It outranks the rules, and outlasts a reindex.
import type { Store } from '../../store/dialect/dialect.ts';
import { CORRECTION_KINDS, type CorrectionKind } from '../../store/durable-schema.ts';
import { findByMessageIds, loadMessageIds } from '../../store/index/messages.ts';
import { loadLaterRevisions } from '../../store/index/series.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { retireCorrections } from '../../store/tracking/corrections.ts';
import { BadInput, NotFound } from '../errors.ts';
import { toStateEvents } from '../events/event-log.ts';
import { reassemble } from '../index/reassemble.ts';
import { COMMIT_ID, readCommit } from '../landing/commit-record.ts';
import { applyLandingCorrections } from '../landing/update-landings.ts';
import { requireMail } from '../read/mail.ts';
import { toIso } from '../read/time.ts';
import { annotate, readHistory, type AnnotationKind } from './annotate.ts';
import { MAX_LENGTH, requireName, requireText } from './validate.ts';

const OF_REVISIONS = ['revises', 'not-revises'] as const;
const OF_LANDINGS = ['landed', 'not-landed'] as const;

export { CORRECTION_KINDS, type CorrectionKind };

export interface Correction {
  kind: CorrectionKind;
  /** A Message-ID in the earlier series, or a commit id. */
  target: string | null;
  note: string | null;
  by: string;
}

export type CorrectionRecord = Correction & {
  date: string;
  /** False once a later one replaced it. */ holds: boolean;
};

const isOfRevision = (kind: string) => kind === 'revises' || kind === 'not-revises';

const CORRECTION: AnnotationKind<'corrections', Correction, CorrectionRecord> = {
  table: 'corrections',
  parse({ kind, target, note, by }) {
    requireName('the name of the person who makes the correction', by);
    requireText('the note', note, MAX_LENGTH.note);
    return { kind, target, note, is_latest: kind === 'auto' ? 0 : 1 };
  },
  withinSeries(mails, { kind }) {
    if (kind === 'auto') return mails;
    return isOfRevision(kind) ? mails.slice(0, 1) : mails.filter((mail) => mail.kind === 'patch');
  },
  async apply(tx, mails, { kind, target, actor }) {
    const kinds = kind === 'auto' ? CORRECTION_KINDS : isOfRevision(kind) ? OF_REVISIONS : OF_LANDINGS;
    // A series can revise several others, so each of those corrections stands by itself.
    const sameTarget = isOfRevision(kind) ? (target ?? undefined) : undefined;
    for (const { message_id } of mails) await retireCorrections(tx.db, message_id, kinds, sameTarget);
    if (!isOfRevision(kind))
      await applyLandingCorrections(
        tx,
        mails.map(({ id }) => id),
      );
    if (kind === 'landed' || kind === 'not-landed') return [];
    const earlier = await findByMessageIds(tx.db, sameTarget ? [sameTarget] : []);
    return toStateEvents((await reassemble(tx.db, [], [...mails, ...earlier])).changes, actor);
  },
  toRecord: ({ kind, target, note, actor, created, is_latest }) => ({
    kind: kind as CorrectionKind,
    target,
    note,
    by: actor,
    date: toIso(created),
    holds: is_latest === 1,
  }),
};

/** Whether a chain of two or more revisions leads from one series to another. Closing it would supersede them all. */
async function leadsTo(db: Database, from: number, to: number): Promise<boolean> {
  const laterThan = async (ids: number[]) => (await loadLaterRevisions(db, ids)).map(({ later }) => later);
  const seen = new Set((await laterThan([from])).filter((id) => id !== to));
  for (let newest = [...seen]; newest.length > 0 && !seen.has(to);)
    newest = (await laterThan(newest)).filter((id) => !seen.has(id) && seen.add(id));
  return seen.has(to);
}

/** Returns the key of the other series, so that the same correction made twice has the same target. */
async function requireOtherSeries(
  db: Database,
  row: MessageRow,
  typedId: string,
  kind: CorrectionKind,
): Promise<string> {
  const other = await requireMail(db, typedId);
  for (const mail of [row, other])
    if (mail.series === null)
      throw new BadInput(`expected a patch or cover, but <${mail.message_id}> is of the kind "${mail.kind}"`);
  if (other.series === row.series)
    throw new BadInput('the two mails are in the same series, which cannot revise itself');
  if (kind === 'revises' && (await leadsTo(db, row.series ?? 0, other.series ?? 0)))
    throw new BadInput(
      `<${other.message_id}> revises this series through another; correct that link with "not-revises" first`,
    );
  return (await loadMessageIds(db, [other.series ?? 0])).get(other.series ?? 0) ?? other.message_id;
}

async function requireCommit(db: Database, typedId: string): Promise<string> {
  if (!COMMIT_ID.test(typedId))
    throw new BadInput(`expected a commit id of at least 7 hex digits, got "${typedId}"`);
  const found = await readCommit(db, typedId).catch((error: unknown) => {
    throw error instanceof NotFound
      ? new BadInput(`${error.message}; "patchtrail repo sync" reads new commits`)
      : error;
  });
  return found.commit;
}

async function resolveTarget(
  db: Database,
  row: MessageRow,
  { kind, target }: Correction,
): Promise<string | null> {
  const typed = target?.trim() ?? '';
  if (kind === 'auto' || kind === 'not-landed') {
    if (typed) throw new BadInput(`the correction "${kind}" takes no target, got "${typed}"`);
    return null;
  }
  if (!typed)
    throw new BadInput(
      `the correction "${kind}" needs ${kind === 'landed' ? 'a commit id' : 'a Message-ID'}`,
    );
  return kind === 'landed' ? requireCommit(db, typed) : requireOtherSeries(db, row, typed, kind);
}

/** Stores a correction, and returns it with the state that each affected mail has now. */
export async function correct(store: Store, messageId: string, correction: Correction) {
  const row = await requireMail(store.read, messageId);
  const target = await resolveTarget(store.read, row, correction);
  // A revision is of a whole series, whichever of its mails is named.
  const wholeSeries = isOfRevision(correction.kind) || (correction.kind === 'auto' && row.series === row.id);
  const { record, mails } = await annotate(
    store,
    CORRECTION,
    { messageId, wholeSeries },
    { ...correction, target },
    correction.by,
  );
  return { ...record, items: mails.map(({ message_id, state }) => ({ messageId: message_id, state })) };
}

/** Returns the corrections that were ever made on a mail, oldest first. */
export function readCorrections(db: Database, row: MessageRow): Promise<CorrectionRecord[]> {
  return readHistory(db, CORRECTION, row);
}
