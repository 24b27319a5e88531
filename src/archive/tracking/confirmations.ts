// A confirmation is a maintainer's word that a sender is the reviewer whom their trailer names, or is not.
import { keyOfClaim, type Claim } from '../../assemble/ties.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { VERDICTS, type Verdict } from '../../store/durable-schema.ts';
import { findByMessageIds, loadRows } from '../../store/index/messages.ts';
import { loadClaimedMails, loadClaimsIn } from '../../store/index/ties.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { loadAnnotations, type AnnotationValue } from '../../store/tracking/annotations.ts';
import { BadInput } from '../errors.ts';
import { judgeClaims } from '../landing/judge-claims.ts';
import { toIso } from '../phrases/time.ts';
import { requireMail } from '../read/mail.ts';
import {
  inAction,
  nameOf,
  requireWritable,
  Unstored,
  type Action,
  type ActionOptions,
  type Actor,
} from './action.ts';
import { carryOut, messageIdsOf, planAnnotation, toEntry, type AnnotationKind } from './annotate.ts';
import { findRepeated, requireNothingUnseen } from './conflicts.ts';
import type { Described } from './history-entry.ts';
import { confirmSender, isAboutSender } from './sender-confirmations.ts';
import { MAX_LENGTH, requireName, requireText } from './validate.ts';

export { VERDICTS, type Verdict };

type Value = AnnotationValue<'confirmations'>;

interface NewConfirmation {
  verdict: Verdict;
  /** The address or name in the trailer. It is needed only if the reply gives several. */
  reviewer?: string | null;
  note?: string | null;
  by: Actor;
}

interface ConfirmationRecord {
  verdict: Verdict;
  sender: string;
  reviewer: string;
  text: string;
  note: string | null;
  by: string;
  date: string;
}

const VERBS: Record<Verdict, string> = {
  confirmed: 'confirmed',
  rejected: 'denied',
  auto: 'left it to the rules whether',
};

const describeConfirmation = (verdict: Verdict, sender: string, reviewer: string) =>
  `${VERBS[verdict]}${verdict === 'auto' ? '' : ' that'} ${sender} reviews as ${reviewer}`;

const judgeAgain = (action: Action, _mails: MessageRow[], claim: Claim) => judgeClaims(action, [claim]);

/** A verdict holds for every review that its sender gives under that address. */
async function findReviewedBy(db: Database, claims: Claim[]): Promise<MessageRow[]> {
  const keys = new Set(claims.map(keyOfClaim));
  const reviewed = (await loadClaimedMails(db, claims)).filter((each) => keys.has(keyOfClaim(each)));
  return loadRows(
    db,
    'id',
    reviewed.map(({ message }) => message),
  );
}

/** A verdict names the sender of its reply, so it lies dormant while that is withdrawn. */
async function loadShownVerdicts(db: Database, mails: MessageRow[]) {
  const all = await loadAnnotations(db, 'confirmations', { messageIds: messageIdsOf(mails) });
  const replies = new Set(messageIdsOf(await findByMessageIds(db, new Set(all.map(({ source }) => source)))));
  return all.filter(({ source }) => replies.has(source));
}

/** It is set on the patches that the reply reviews, so that their history shows it. */
export const CONFIRMATION: AnnotationKind<'confirmations', Value, ConfirmationRecord> = {
  name: 'confirmation',
  table: 'confirmations',
  parse(value) {
    requireText('the note', value.note, MAX_LENGTH.note);
    return value;
  },
  alsoChanges: findReviewedBy,
  apply: judgeAgain,
  revert: judgeAgain,
  isIndivisible: () => true,
  setsSame: (one, other) => keyOfClaim(one) === keyOfClaim(other),
  loadAbout: loadShownVerdicts,
  describe: ({ verdict, claimant, claimed, note }) => ({
    text: describeConfirmation(verdict, claimant, claimed),
    note,
  }),
  toRecord: ({ verdict, claimant, claimed, note, actor, created }) => ({
    verdict,
    sender: claimant,
    reviewer: claimed,
    text: describeConfirmation(verdict, claimant, claimed),
    note,
    by: actor,
    date: toIso(created),
  }),
};

/** A colleague's word on another reviewer of the same patch is no conflict. */
function verdictsOn(claim: Claim): Described<'confirmations'> {
  return {
    ...CONFIRMATION,
    async loadAbout(db, mails) {
      const all = await loadAnnotations(db, 'confirmations', { messageIds: messageIdsOf(mails) });
      return all.filter((each) => keyOfClaim(each) === keyOfClaim(claim));
    },
  };
}

/** Finds the one claim that is meant, and the mails that the reply reviews with it. */
async function requireClaim(db: Database, reply: MessageRow, reviewer: string | undefined) {
  const all = await loadClaimsIn(db, reply.id);
  if (all.length === 0)
    throw new BadInput(
      `expected a suspect mail, or a reply with a review that has its sender's name but another address, but <${reply.message_id}> is neither`,
    );
  const chosen = all.filter(({ claimed }) => !reviewer || claimed === reviewer);
  const [first] = chosen;
  if (!first || chosen.some(({ claimed }) => claimed !== first.claimed)) {
    const names = [...new Set(all.map(({ claimed }) => claimed))].sort().join(' and ');
    throw new BadInput(
      `expected one reviewer that <${reply.message_id}> names, got ${reviewer ? `"${reviewer}"` : 'none'}; it names ${names}`,
    );
  }
  const ids = chosen.map(({ message }) => message);
  return { claimant: first.claimant, claimed: first.claimed, reviewed: await loadRows(db, 'id', ids) };
}

/** Stores a maintainer's word on who sent a suspect mail, or else on the review in a reply. `auto` takes that word back. */
export async function confirmReview(
  store: Store,
  replyId: string,
  { verdict, reviewer, note, by }: NewConfirmation,
  options: ActionOptions = {},
) {
  requireName('the name of the person who confirms the review', nameOf(by));
  return inAction(store, by, options, async (action) => {
    const reply = await requireMail(action.db, replyId);
    if (isAboutSender(reply, verdict, reviewer)) return confirmSender(action, reply, verdict, note || null);
    const { reviewed, ...claim } = await requireClaim(action.db, reply, reviewer?.trim().toLowerCase());
    const plan = await planAnnotation(
      action,
      CONFIRMATION,
      messageIdsOf(reviewed).map((messageId) => ({ messageId, wholeSeries: false })),
      { ...claim, verdict, source: reply.message_id, note: note || null },
    );
    const affected = await findReviewedBy(action.db, [claim]);
    await requireWritable(action, affected);
    const result = {
      ...CONFIRMATION.toRecord(toEntry(action, plan.value)),
      messageIds: messageIdsOf(plan.named),
    };
    const repeated = await findRepeated(action, [plan]);
    await requireNothingUnseen(action, [verdictsOn(claim)], affected, repeated);
    if (repeated) throw new Unstored(result, repeated);
    await carryOut(action, plan);
    return result;
  });
}
