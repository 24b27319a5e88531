// A maintainer's word that a suspect mail is its sender's own.
import { setTimeout as sleep } from 'node:timers/promises';
import { setStanding } from '../../store/authenticity/verifications.ts';
import { findByMessageIds, loadRows } from '../../store/index/messages.ts';
import { hasPending, indexLater } from '../../store/ingest/pending.ts';
import { bit, type Database, type MessageRow } from '../../store/schema.ts';
import {
  loadAnnotations,
  loadLatestAnnotations,
  type AnnotationValue,
} from '../../store/tracking/annotations.ts';
import type { Verdict } from '../../store/durable-schema.ts';
import { BadInput } from '../errors.ts';
import { toIso } from '../phrases/time.ts';
import { requireWritable, Unstored, type Action } from './action.ts';
import { carryOut, messageIdsOf, toEntry, type AnnotationKind } from './annotate.ts';
import { findRepeated } from './conflicts.ts';
import { MAX_LENGTH, requireText } from './validate.ts';

type Value = AnnotationValue<'sender_confirmations'>;

const wasSuspect = ({ authenticity }: MessageRow) =>
  authenticity === 'suspect' || authenticity === 'confirmed';

/** The mails take effect, or lose it, when they have been indexed again. */
async function judgeAgain({ db }: Action, all: MessageRow[]): Promise<void> {
  const mails = all.filter(wasSuspect);
  const latest = await loadLatestAnnotations(db, 'sender_confirmations', messageIdsOf(mails));
  for (const { id, message_id } of mails)
    await setStanding(db, [id], latest.get(message_id)?.is_confirmed ? 'confirmed' : 'suspect');
  await indexLater(
    db,
    mails.map(({ id }) => ({ raw: id, isNews: false })),
  );
}

const WAIT = { everyMs: 25, atMostMs: 3000 };

/** Waits a little for the workers, if an action or its undo was about who sent a mail. */
export async function untilJudgedAgain(db: Database, action: number): Promise<void> {
  const rows = await loadAnnotations(db, 'sender_confirmations', { actions: [action] });
  const mails = await findByMessageIds(
    db,
    rows.map(({ message_id }) => message_id),
  );
  const [raws, end] = [mails.map(({ id }) => id), Date.now() + WAIT.atMostMs];
  while (Date.now() < end && (await hasPending(db, raws))) await sleep(WAIT.everyMs);
}

const describe = ({ sender, is_confirmed }: Value) =>
  is_confirmed ? `confirmed that ${sender} sent it` : `left it in doubt whether ${sender} sent it`;

export const SENDER_CONFIRMATION: AnnotationKind<'sender_confirmations', Value, unknown> = {
  name: 'confirmation',
  table: 'sender_confirmations',
  parse: (value) => value,
  apply: judgeAgain,
  revert: judgeAgain,
  describe: (value) => ({ text: describe(value), note: value.note }),
  toRecord: (entry) => entry,
};

/** Whether a verdict on this mail is about who sent it, and not about a review that it gives. */
export function isAboutSender(
  mail: MessageRow,
  verdict: Verdict,
  reviewer: string | null | undefined,
): boolean {
  return mail.authenticity === 'suspect' || (wasSuspect(mail) && verdict === 'auto' && !reviewer);
}

/** It holds for the mail's whole series, which would otherwise fall apart. */
export async function confirmSender(action: Action, mail: MessageRow, verdict: Verdict, note: string | null) {
  if (verdict === 'rejected')
    throw new BadInput(
      `<${mail.message_id}> is suspect and has no effect already; hide it to take it out of sight`,
    );
  requireText('the note', note, MAX_LENGTH.note);
  const mails = (mail.series === null ? [mail] : await loadRows(action.db, 'series', [mail.series])).filter(
    wasSuspect,
  );
  await requireWritable(action, mails);
  const value = { sender: mail.sender, is_confirmed: bit(verdict === 'confirmed'), note };
  const rows = mails.map(({ message_id }) => ({ ...value, message_id }));
  const plan = { kind: SENDER_CONFIRMATION, value, named: mails, mails, rows };
  const { actor, created } = toEntry(action, value);
  const { sender } = mail;
  const result = {
    verdict,
    sender,
    reviewer: sender,
    text: describe(value),
    note,
    by: actor,
    date: toIso(created),
    messageIds: messageIdsOf(mails),
  };
  const repeated = await findRepeated(action, [plan]);
  if (repeated) throw new Unstored(result, repeated);
  await carryOut(action, plan);
  return result;
}
