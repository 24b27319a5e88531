// A correction is a maintainer's word on a revision or a landing. It outranks the rules, and outlasts a reindex.
import { group } from 'd3-array';
import type { Store } from '../../store/dialect/dialect.ts';
import { CORRECTION_KINDS, type CorrectionKind } from '../../store/durable-schema.ts';
import { findByMessageIds, loadRows } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import {
  loadAnnotations,
  type AnnotationRow,
  type AnnotationValue,
} from '../../store/tracking/annotations.ts';
import { findLandedAs, markCorrections } from '../../store/tracking/corrections.ts';
import { toDelegateEvents, toStateEvents } from '../events/event-log.ts';
import { reassemble } from '../index/reassemble.ts';
import { applyLandingCorrections } from '../landing/update-landings.ts';
import { shortCommitId } from '../phrases/landing.ts';
import { requireMail } from '../read/mail.ts';
import { toIso } from '../read/time.ts';
import { inAction, nameOf, type Action, type ActionOptions, type Actor } from './action.ts';
import { annotate, messageIdsOf, readAnnotations, type AnnotationKind } from './annotate.ts';
import { resolveCorrectionTarget } from './correction-target.ts';
import { toTriagedMails } from './triage.ts';
import { MAX_LENGTH, requireName, requireText } from './validate.ts';

export { CORRECTION_KINDS, type CorrectionKind };

export interface Correction {
  kind: CorrectionKind;
  /** A Message-ID in the earlier series, or a commit id. */
  target: string | null;
  note: string | null;
}

export type CorrectionRecord = Correction & {
  by: string;
  date: string;
  /** False once a later one replaced it, or it was undone. */
  holds: boolean;
};

type Value = AnnotationValue<'corrections'>;
type Stored = AnnotationRow<'corrections'>;

const TEXTS: Record<CorrectionKind, (target: string) => string> = {
  revises: (target) => `said that it revises <${target}>`,
  'not-revises': (target) => `said that it does not revise <${target}>`,
  landed: (target) => `said that it landed as ${shortCommitId(target)}`,
  'not-landed': () => 'said that it did not land',
  auto: () => 'withdrew the corrections',
};

const isOfRevision = (kind: string) => kind === 'revises' || kind === 'not-revises';

/** A series can revise several others, so each of those corrections stands by itself. */
function replaces(later: Value, earlier: Value): boolean {
  if (later.kind === 'auto') return true;
  return isOfRevision(later.kind) ? later.target === earlier.target : !isOfRevision(earlier.kind);
}

/** Picks from one mail's corrections, oldest first, those that hold. */
function holding(history: Stored[]): Stored[] {
  const made = history.filter(({ undone_by }) => undone_by === null);
  return made.filter(
    (each, at) => each.kind !== 'auto' && !made.slice(at + 1).some((later) => replaces(later, each)),
  );
}

const loadHistory = (db: Database, mails: MessageRow[]) =>
  loadAnnotations(db, 'corrections', { messageIds: messageIdsOf(mails) });
const idsOf = (rows: { id: number }[]) => rows.map(({ id }) => id);

function findEarlierSeries(db: Database, corrections: Value[]): Promise<MessageRow[]> {
  return findByMessageIds(
    db,
    corrections.flatMap(({ kind, target }) => (isOfRevision(kind) && target) || []),
  );
}

async function refresh(action: Action, mails: MessageRow[], { kind }: Value) {
  const { db, by } = action;
  const history = await loadHistory(db, mails);
  await markCorrections(db, idsOf(history), 0);
  await markCorrections(
    db,
    idsOf([...group(history, ({ message_id }) => message_id).values()].flatMap(holding)),
    1,
  );
  if (!isOfRevision(kind)) await applyLandingCorrections(action, idsOf(mails));
  if (kind === 'landed' || kind === 'not-landed') return [];
  const { changes, delegates } = await reassemble(
    db,
    [],
    [...mails, ...(await findEarlierSeries(db, history))],
  );
  return [...toStateEvents(changes, by), ...toDelegateEvents(delegates, by)];
}

export const CORRECTION: AnnotationKind<'corrections', Correction, CorrectionRecord> = {
  name: 'correction',
  table: 'corrections',
  parse({ kind, target, note }) {
    requireText('the note', note, MAX_LENGTH.note);
    return { kind, target, note, is_latest: kind === 'auto' ? 0 : 1 };
  },
  withinSeries(mails, { kind }) {
    if (kind === 'auto') return mails;
    return isOfRevision(kind) ? mails.slice(0, 1) : mails.filter((mail) => mail.kind === 'patch');
  },
  /** A revision supersedes the earlier series, and a landing takes the commit from the patch that had it. */
  async alsoChanges(db, mails, value) {
    if (value.kind === 'landed') return findLandedAs(db, value.target ?? '');
    const named = value.kind === 'auto' ? holding(await loadHistory(db, mails)) : [value];
    return loadRows(
      db,
      'series',
      (await findEarlierSeries(db, named)).flatMap(({ series }) => series ?? []),
    );
  },
  apply: refresh,
  revert: refresh,
  describe: ({ kind, target, note }) => ({ text: TEXTS[kind as CorrectionKind](target ?? ''), note }),
  toRecord: ({ kind, target, note, actor, created, is_latest }) => ({
    kind: kind as CorrectionKind,
    target,
    note,
    by: actor,
    date: toIso(created),
    holds: is_latest === 1,
  }),
};

/** Stores a correction, and returns it with the state that each affected mail has now. */
export async function correct(
  store: Store,
  messageId: string,
  { by, ...correction }: Correction & { by: Actor },
  options: ActionOptions = {},
) {
  requireName('the name of the person who makes the correction', nameOf(by));
  const row = await requireMail(store.read, messageId);
  const target = await resolveCorrectionTarget(store.read, row, correction);
  // A revision is of a whole series, whichever of its mails is named.
  const wholeSeries = isOfRevision(correction.kind) || (correction.kind === 'auto' && row.series === row.id);
  return inAction(store, by, options, async (action) => {
    const { record, mails } = await annotate(action, CORRECTION, [{ messageId, wholeSeries }], {
      ...correction,
      target,
    });
    return { ...record, items: await toTriagedMails(action.db, mails) };
  });
}

/** Returns the corrections that were ever made on a mail, oldest first. */
export function readCorrections(db: Database, row: MessageRow): Promise<CorrectionRecord[]> {
  return readAnnotations(db, CORRECTION, row);
}
