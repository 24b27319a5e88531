import { loadRows } from '../../store/index/messages.ts';
import { toStateEvents } from '../events/event-log.ts';
import { refreshStates } from '../settle/states.ts';
import type { Transaction } from '../transaction.ts';

/** Recomputes the states of these patches and pull requests, and returns the events to log. */
export async function refreshMails({ db }: Transaction, ids: Iterable<number>) {
  const mails = await loadRows(db, 'id', ids);
  if (mails.length === 0) return [];
  const pulls = mails.flatMap(({ id, kind }) => (kind === 'pull' ? id : []));
  const { changes } = await refreshStates(db, new Set(mails.flatMap(({ series }) => series ?? [])), pulls);
  return toStateEvents(changes, null);
}
