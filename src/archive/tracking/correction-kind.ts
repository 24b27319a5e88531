// How corrections are stored, which of them hold, and how each side of one sees it.
import { group } from 'd3-array';
import type { CorrectionKind } from '../../store/durable-schema.ts';
import { findByMessageIds, loadRows } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import {
  loadAnnotations,
  type AnnotationRow,
  type AnnotationValue,
} from '../../store/tracking/annotations.ts';
import {
  findLandedAs,
  loadCommitCorrections,
  loadSeriesCorrections,
  markCorrections,
} from '../../store/tracking/corrections.ts';
import { reassemble } from '../index/reassemble.ts';
import { updateLandings } from '../landing/update-landings.ts';
import { shortCommitId } from '../phrases/commit.ts';
import { toIso } from '../phrases/time.ts';
import type { Action } from './action.ts';
import { messageIdsOf, type AnnotationKind } from './annotate.ts';
import { MAX_LENGTH, requireText } from './validate.ts';

export interface Correction {
  kind: CorrectionKind;
  /** A Message-ID in the other series, or a commit id. With `auto`, it tells which correction was withdrawn. */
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
/** With `subject`, the words name that mail in place of "it". */
export type StoredCorrection = AnnotationRow<'corrections'> & { subject?: string };

/** A link is stored on its later series. The earlier one sees it by these names. */
const FROM_EARLIER_SIDE: Record<string, CorrectionKind | undefined> = {
  revises: 'replaced-by',
  'not-revises': 'not-replaced-by',
};
const FULL_COMMIT_ID = /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/;

function isOfRevision({ kind, target }: Pick<Value, 'kind' | 'target'>): boolean {
  if (kind === 'auto') return target !== null && !FULL_COMMIT_ID.test(target);
  return kind !== 'landed' && kind !== 'not-landed';
}

/** For a reader who may be on either side of a link. */
export const namingBothSeries = (row: StoredCorrection): StoredCorrection =>
  isOfRevision(row) ? { ...row, subject: row.message_id } : row;

function toText(value: Value & { subject?: string }): string {
  const it = value.subject ? `<${value.subject}>` : 'it';
  const target = isOfRevision(value) ? `<${value.target}>` : shortCommitId(value.target ?? '');
  const texts: Record<CorrectionKind, string> = {
    revises: `said that ${it} revises ${target}`,
    'not-revises': `said that ${it} does not revise ${target}`,
    'replaced-by': `said that ${it} was replaced by ${target}`,
    'not-replaced-by': `said that ${it} was not replaced by ${target}`,
    landed: `said that ${it} landed as ${target}`,
    'not-landed': `said that ${it} did not land`,
    auto: value.target ? `withdrew the correction about ${it} and ${target}` : 'withdrew the corrections',
  };
  return texts[value.kind as CorrectionKind];
}

/** A series can revise several others, so each of those corrections stands by itself. */
function replaces(later: Value, earlier: Value): boolean {
  if (later.kind === 'auto' && later.target === null) return true;
  return later.kind === 'auto' || isOfRevision(later)
    ? later.target === earlier.target
    : !isOfRevision(earlier);
}

/** Picks from one mail's corrections, oldest first, those that hold. */
function holding(history: StoredCorrection[]): StoredCorrection[] {
  const made = history.filter(({ undone_by }) => undone_by === null);
  return made.filter(
    (each, at) => each.kind !== 'auto' && !made.slice(at + 1).some((later) => replaces(later, each)),
  );
}

const loadHistory = (db: Database, mails: MessageRow[]) =>
  loadAnnotations(db, 'corrections', { messageIds: messageIdsOf(mails) });
const idsOf = (rows: { id: number }[]) => rows.map(({ id }) => id);

async function refresh(action: Action, mails: MessageRow[]) {
  const { db } = action;
  const history = await loadHistory(db, mails);
  await markCorrections(db, idsOf(history), 0);
  await markCorrections(
    db,
    idsOf([...group(history, ({ message_id }) => message_id).values()].flatMap(holding)),
    1,
  );
  // The person names the commit, and it is the archive that changes the states, as for any landing.
  if (!history.every(isOfRevision))
    await action.within({ isNews: action.isNews, by: null }, (tx) =>
      updateLandings(tx, { messages: idsOf(mails) }),
    );
  const earlier = history.filter(isOfRevision).flatMap(({ target }) => target ?? []);
  if (earlier.length > 0)
    await reassemble(action, [], [...mails, ...(await findByMessageIds(db, new Set(earlier)))]);
}

/** The corrections of the links from and to the series of these mails, as they are stored. */
export async function loadLinkCorrections(db: Database, mails: MessageRow[]) {
  const series = new Set(mails.flatMap((mail) => mail.series ?? []));
  const load = async (end: 'message_id' | 'target') =>
    (await loadSeriesCorrections(db, end, series)).filter(isOfRevision);
  return { outgoing: await load('message_id'), incoming: await load('target') };
}

/**
 * Besides its own corrections, a mail is concerned by those of its series' links, and by those that give a commit
 * which it matches to another patch. Each is worded as if it had been set on one of `mails`.
 */
async function loadAbout(db: Database, mails: MessageRow[]): Promise<StoredCorrection[]> {
  const own = await loadHistory(db, mails);
  const about = new Map<number, StoredCorrection>(own.map((row) => [row.id, row]));
  const add = (row: StoredCorrection) => about.has(row.id) || about.set(row.id, row);
  const given = new Set(messageIdsOf(mails));
  const membersOf = group(mails, ({ series }) => series);
  const standIn = (messageId: string, series: number | null) =>
    given.has(messageId) ? messageId : (membersOf.get(series)?.[0]?.message_id ?? messageId);

  const { outgoing, incoming } = await loadLinkCorrections(db, mails);
  for (const { series, ...row } of outgoing) add({ ...row, message_id: standIn(row.message_id, series) });
  for (const { series, ...row } of incoming) {
    const kind = FROM_EARLIER_SIDE[row.kind] ?? row.kind;
    add({ ...row, kind, message_id: standIn(row.target ?? '', series), target: row.message_id });
  }
  const ownActions = new Set(own.map(({ action }) => action));
  for (const { rival, ...row } of await loadCommitCorrections(db, idsOf(mails)))
    if (!ownActions.has(row.action)) add({ ...row, message_id: rival, subject: row.message_id });
  return [...about.values()].sort((a, b) => a.id - b.id);
}

export const CORRECTION: AnnotationKind<'corrections', Correction, CorrectionRecord> = {
  name: 'correction',
  table: 'corrections',
  parse({ kind, target, note }) {
    requireText('the note', note, MAX_LENGTH.note);
    return { kind, target, note, is_latest: kind === 'auto' ? 0 : 1 };
  },
  /** A link changes both of its series, and a landing the patches that have the commit. */
  async alsoChanges(db, rows) {
    // An `auto` without a target withdraws all that holds on its mail.
    const cleared = rows.flatMap(({ kind, target, message_id }) =>
      kind === 'auto' && !target ? message_id : [],
    );
    const history = await loadAnnotations(db, 'corrections', { messageIds: cleared });
    const links = [...rows, ...holding(history)].filter(isOfRevision);
    const ends = await findByMessageIds(
      db,
      new Set(links.flatMap((link) => [link.message_id, link.target ?? ''])),
    );
    const commit = rows.find(({ kind }) => kind === 'landed')?.target;
    return [
      ...(await loadRows(db, 'series', new Set(ends.flatMap(({ series }) => series ?? [])))),
      ...(commit ? await findLandedAs(db, commit) : []),
    ];
  },
  apply: refresh,
  revert: refresh,
  isIndivisible: isOfRevision,
  loadAbout,
  describe: (value) => ({ text: toText(value), note: value.note }),
  toRecord: ({ kind, target, note, actor, created, is_latest }) => ({
    kind: kind as CorrectionKind,
    target,
    note,
    by: actor,
    date: toIso(created),
    holds: is_latest === 1,
  }),
};
