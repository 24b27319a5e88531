// A retest is a maintainer's request that CI test a series again. The archive only passes it on, as an event.
import type { Store } from '../../store/dialect/dialect.ts';
import { BadInput } from '../errors.ts';
import { requireMail } from '../read/mail.ts';
import { loadSeriesMails } from '../read/series-mbox.ts';
import { toIso } from '../phrases/time.ts';
import { inAction, nameOf, Unstored, type ActionOptions, type Actor } from './action.ts';
import { carryOut, messageIdsOf, planAnnotation, toEntry, type AnnotationKind } from './annotate.ts';
import { findRepeated } from './conflicts.ts';
import { requireName } from './validate.ts';

interface NewRetest {
  /** Without this, every context is meant. */
  context?: string | null;
}

interface RetestRecord {
  context: string | null;
  by: string;
  date: string;
}

export const RETEST: AnnotationKind<'retests', NewRetest, RetestRecord> = {
  name: 'retest',
  table: 'retests',
  parse({ context }) {
    if (context) requireName("a check's context", context);
    return { context: context?.trim() || null };
  },
  apply: (action, [mail], { context }) =>
    action.report(mail?.series ? [{ type: 'retestRequested', series: mail.series, context }] : []),
  describe: ({ context }) => ({ text: `asked for a retest${context ? ` of ${context}` : ''}`, note: null }),
  toRecord: ({ context, actor, created }) => ({ context, by: actor, date: toIso(created) }),
};

/** Asks for a retest of the series that a mail is in. */
export async function requestRetest(
  store: Store,
  messageId: string,
  retest: NewRetest,
  by: Actor,
  options: ActionOptions = {},
) {
  requireName('the name of the person who asks for the retest', nameOf(by));
  return inAction(store, by, options, async (action) => {
    const named = await requireMail(action.db, messageId);
    const members = await loadSeriesMails(action.db, named);
    if (!members.some(({ row }) => row.kind === 'patch'))
      throw new BadInput(
        `expected a series with patches to test, but only the cover <${named.message_id}> has arrived`,
      );
    const plan = await planAnnotation(action, RETEST, [{ messageId, wholeSeries: true }], retest);
    const result = { ...RETEST.toRecord(toEntry(action, plan.value)), messageIds: messageIdsOf(plan.named) };
    const repeated = await findRepeated(action, [plan]);
    if (repeated) throw new Unstored(result, repeated);
    await carryOut(action, plan);
    return result;
  });
}
