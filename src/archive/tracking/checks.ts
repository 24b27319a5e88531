// A check is the result of one test that a CI system ran on a patch.
import type { CheckState } from '../../query/tree.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { retireEarlierChecks } from '../../store/tracking/checks.ts';
import { BadInput } from '../errors.ts';
import { toStateEvents } from '../events/event-log.ts';
import { annotate, readHistory, type AnnotationKind, type AnnotationTarget } from './annotate.ts';
import { toCheckRecord, type CheckRecord } from './check-record.ts';
import { refreshStatesOf } from './compute-states.ts';
import { MAX_LENGTH, requireName, requireText } from './validate.ts';

export interface NewCheck {
  context: string;
  state: CheckState;
  url?: string | null;
  description?: string | null;
}

function parseUrl(url: string): string {
  const link = URL.parse(url);
  // Pages link to it, and another scheme could run a script there.
  if (link?.protocol !== 'https:' && link?.protocol !== 'http:')
    throw new BadInput("a check's url must be an http or https URL");
  if (link.username || link.password)
    throw new BadInput("a check's url must hold no login, since every reader sees it");
  return link.href;
}

const CHECK: AnnotationKind<'checks', NewCheck, CheckRecord> = {
  table: 'checks',
  parse({ context, state, url, description }) {
    requireName("a check's context", context);
    requireText("a check's url", url, MAX_LENGTH.url);
    requireText("a check's description", description, MAX_LENGTH.description);
    return {
      context: context.trim(),
      state,
      url: url ? parseUrl(url) : null,
      description: description || null,
      is_latest: 1,
    };
  },
  async apply({ db }, mails, entry) {
    await retireEarlierChecks(
      db,
      mails.map(({ message_id }) => message_id),
      entry.context,
    );
    const details = { check: toCheckRecord(entry) };
    return [
      ...mails.map(({ id }) => ({ type: 'check.added' as const, about: id, details })),
      ...toStateEvents((await refreshStatesOf(db, mails)).changes, entry.actor),
    ];
  },
  toRecord: toCheckRecord,
};

export async function addCheck(store: Store, target: AnnotationTarget, check: NewCheck, by: string) {
  const { record, mails } = await annotate(store, CHECK, target, check, by);
  return { ...record, messageIds: mails.map(({ message_id }) => message_id) };
}

/** Returns a mail's checks, oldest first, including those that a later check of the same context replaced. */
export function readChecks(db: Database, row: MessageRow): Promise<CheckRecord[]> {
  return readHistory(db, CHECK, row);
}
