import { extent } from 'd3-array';
import { byDate, originOf } from '../../assemble/mail-facts.ts';
import { findPullRevisions, MAX_PULL_REVISION_WAIT_MS } from '../../assemble/pulls.ts';
import { loadFacts } from '../../store/index/messages.ts';
import { loadPullsBy } from '../../store/landing/reports.ts';
import type { Database, MessageRow } from '../../store/schema.ts';

/** The pull requests that those among these mails can revise, or be revised by. */
export async function loadNearbyPulls(db: Database, rows: MessageRow[]): Promise<MessageRow[]> {
  const pulls = rows.filter(({ kind }) => kind === 'pull');
  const [first = 0, last = 0] = extent(pulls, ({ date }) => date);
  const senders = pulls.map(({ sender }) => sender);
  return loadPullsBy(db, senders, first - MAX_PULL_REVISION_WAIT_MS, last + MAX_PULL_REVISION_WAIT_MS);
}

/** Maps the Message-ID of each superseded pull request among these mails to its next version. */
export async function loadPullRevisers(
  db: Database,
  rows: MessageRow[],
): Promise<Map<string, { row: MessageRow }>> {
  const nearby = await loadNearbyPulls(db, rows);
  const facts = await loadFacts(
    db,
    nearby.map(({ id }) => id),
  );
  const pulls = nearby.flatMap((row) => {
    const mail = facts.get(row.id);
    return mail?.pull ? { ...mail, pull: mail.pull, origin: originOf(mail), date: row.date, row } : [];
  });
  return findPullRevisions(pulls.sort(byDate));
}
