// A correction is a maintainer's word on a revision or a landing. It outranks the rules, and outlasts a reindex.
import type { Store } from '../../store/dialect/dialect.ts';
import { CORRECTION_KINDS, type CorrectionKind } from '../../store/durable-schema.ts';
import { findByMessageIds } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { loadAnnotations } from '../../store/tracking/annotations.ts';
import { BadInput } from '../errors.ts';
import { inAction, nameOf, requireWritable, Unstored, type ActionOptions, type Actor } from './action.ts';
import { carryOut, messageIdsOf, reload, toEntry } from './annotate.ts';
import { findRepeated, requireNothingUnseen } from './conflicts.ts';
import { draftLanded, draftNotLanded } from './correct-landing.ts';
import { draftRevision } from './correct-revision.ts';
import type { Draft } from './correction-draft.ts';
import {
  CORRECTION,
  loadLinkCorrections,
  type Correction,
  type CorrectionRecord,
  type StoredCorrection,
} from './correction-kind.ts';
import { requirePastedCommit, requirePastedMail } from './correction-target.ts';
import { DECISION } from './decisions.ts';
import { loadAbout } from './history-entry.ts';
import { Unconfirmed } from './refusals.ts';
import { resolveTargets } from './targets.ts';
import { toTriagedMails } from './triage.ts';
import { requireName } from './validate.ts';

export { CORRECTION_KINDS, type CorrectionKind };

interface NewCorrection extends Correction {
  by: Actor;
  /** A cover stands for its whole series without this, and so does any mail in a correction of a revision. */
  wholeSeries?: boolean;
  /** Confirms what would otherwise be refused as `Unconfirmed`. */
  force?: boolean;
}

/** Withdraws each correction by a row of its own, so that the other side's history shows that too. */
async function draftWithdrawal(db: Database, named: MessageRow[]): Promise<Draft> {
  const holds = ({ is_latest }: StoredCorrection) => is_latest === 1;
  const own = (await loadAnnotations(db, 'corrections', { messageIds: messageIdsOf(named) })).filter(holds);
  const { outgoing, incoming } = await loadLinkCorrections(db, named);
  // On a patch that has a correction of its own, that one is meant, and not those of its series.
  const meansLinks = own.length === 0 || named.some(({ id, series }) => id === series);
  const withdrawn = new Map(
    [...own, ...(meansLinks ? [...outgoing, ...incoming].filter(holds) : [])].map((row) => [row.id, row]),
  );
  return {
    target: null,
    named,
    rows: [...withdrawn.values()].map(({ message_id, target }) => ({ message_id, kind: 'auto', target })),
    unchanged: withdrawn.size === 0 ? 'no correction holds on it' : null,
  };
}

async function draftOf(db: Database, row: MessageRow, correction: NewCorrection): Promise<Draft> {
  const { kind, wholeSeries = false } = correction;
  const typed = correction.target?.trim() ?? '';
  const targets = await resolveTargets(db, [{ messageId: row.message_id, wholeSeries }]);
  const named = targets.flatMap(({ mails }) => mails);
  if (kind === 'auto' || kind === 'not-landed') {
    if (typed) throw new BadInput(`the correction "${kind}" takes no target, got "${typed}"`);
    return kind === 'auto' ? draftWithdrawal(db, named) : draftNotLanded(db, named);
  }
  if (!typed)
    throw new BadInput(
      `the correction "${kind}" needs ${kind === 'landed' ? 'a commit id' : 'a Message-ID'} or a link`,
    );
  return kind === 'landed'
    ? draftLanded(db, named, await requirePastedCommit(db, typed))
    : draftRevision(db, row, kind, await requirePastedMail(db, typed));
}

/**
 * Stores a correction, and returns it with the state that each affected mail has now. One that would change nothing
 * is not stored, and `unchanged` then says why.
 */
export async function correct(
  store: Store,
  mail: string,
  correction: NewCorrection,
  options: ActionOptions = {},
) {
  const { by, kind, note, force } = correction;
  requireName('the name of the person who makes the correction', nameOf(by));
  return inAction(store, by, options, async (action) => {
    const { db } = action;
    const { target, unchanged, findDoubt, ...draft } = await draftOf(
      db,
      await requirePastedMail(db, mail),
      correction,
    );
    const value = CORRECTION.parse({ kind, target, note });
    const rows = draft.rows.map((row) => ({ ...row, ...CORRECTION.parse({ ...row, note }) }));
    const others = (await CORRECTION.alsoChanges?.(db, rows)) ?? [];
    const named = [...new Map([...draft.named, ...others].map((row) => [row.id, row])).values()];
    const plan = {
      kind: CORRECTION,
      value,
      named,
      mails: await findByMessageIds(db, new Set(rows.map(({ message_id }) => message_id))),
      rows,
      wasMeant: (row: StoredCorrection) =>
        row.kind === kind && row.note === note && (!target || row.target === target),
    };
    const result = async () => ({
      ...CORRECTION.toRecord(toEntry(action, value)),
      unchanged: null as string | null,
      items: await toTriagedMails(db, await reload(db, named)),
    });

    await requireWritable(action, named);
    const repeated = await findRepeated(action, [plan]);
    await requireNothingUnseen(action, [CORRECTION, DECISION], named, repeated);
    if (repeated) throw new Unstored(await result(), repeated);
    if (unchanged) throw new Unstored({ ...(await result()), holds: false, unchanged });
    await carryOut(action, plan);
    const doubt = await findDoubt?.();
    if (doubt && !force) throw new Unconfirmed(doubt);
    return result();
  });
}

/** Returns the corrections that were ever made on a mail or on the links of its series, oldest first. */
export async function readCorrections(db: Database, row: MessageRow): Promise<CorrectionRecord[]> {
  const about: StoredCorrection[] = await loadAbout(db, CORRECTION, [row]);
  return about.filter(({ subject }) => !subject).map((each) => CORRECTION.toRecord(each));
}
