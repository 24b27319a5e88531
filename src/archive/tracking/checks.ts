// A check is the result of one test that a CI system ran on a patch.
import { normaliseMessageId } from '../../mail/message-id.ts';
import type { CheckState } from '../../query/tree.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { retireEarlierChecks } from '../../store/tracking/checks.ts';
import { BadInput } from '../errors.ts';
import { toCheckRecord, type CheckRecord } from '../read/check-record.ts';
import { inAction, type Actor } from './action.ts';
import { annotate, markMails, messageIdsOf, readAnnotations, type AnnotationKind } from './annotate.ts';
import type { AnnotationTarget } from './targets.ts';
import { MAX_LENGTH, requireName, requireText } from './validate.ts';

export interface NewCheck {
  context: string;
  state: CheckState;
  url?: string | null;
  description?: string | null;
}

export function parseCheckUrl(url: string): string {
  const link = URL.parse(url);
  // Pages link to it, and another scheme could run a script there.
  if (link?.protocol !== 'https:' && link?.protocol !== 'http:')
    throw new BadInput("a check's url must be an http or https URL");
  if (link.username || link.password)
    throw new BadInput("a check's url must hold no login, since every reader sees it");
  return link.href;
}

export const CHECK: AnnotationKind<'checks', NewCheck, CheckRecord> = {
  name: 'check',
  table: 'checks',
  parse({ context, state, url, description }) {
    requireName("a check's context", context);
    requireText("a check's url", url, MAX_LENGTH.url);
    requireText("a check's description", description, MAX_LENGTH.description);
    return {
      context: context.trim(),
      state,
      url: url ? parseCheckUrl(url) : null,
      description: description || null,
      is_latest: 1,
    };
  },
  async apply(action, mails, check) {
    await retireEarlierChecks(action.db, messageIdsOf(mails), check.context);
    action.report(mails.map(({ id }) => ({ type: 'checked', mail: id, check })));
    markMails(action, mails);
  },
  describe: ({ context, state }) => ({ text: `posted the check ${context}: ${state}`, note: null }),
  toRecord: toCheckRecord,
};

/** `tested` names the patches that the test saw. Any other, such as one that was resent meanwhile, does not get the check. */
export function addCheck(
  store: Store,
  target: AnnotationTarget,
  check: NewCheck,
  by: Actor,
  tested?: string[],
) {
  const seen = tested && new Set(tested.map((id) => normaliseMessageId(id)));
  const withinSeries = (mails: MessageRow[]) =>
    mails.filter(({ kind, message_id }) => !seen || kind !== 'patch' || seen.has(message_id));
  return inAction(store, by, {}, async (action) => {
    const { record, mails } = await annotate(action, { ...CHECK, withinSeries }, [target], check);
    return { ...record, messageIds: messageIdsOf(withinSeries(mails)) };
  });
}

/** Returns a mail's checks, oldest first, including those that a later check of the same context replaced. */
export function readChecks(db: Database, row: MessageRow): Promise<CheckRecord[]> {
  return readAnnotations(db, CHECK, row);
}
