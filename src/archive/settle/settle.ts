// The one step that works out what follows for a series from its mail, its commits and what people set.
import type { Database } from '../../store/schema.ts';
import { ofType, type Change } from './changes.ts';
import { settleDelegates } from './delegates.ts';
import { settleDiscussions } from './discussions.ts';
import { linkRevisions } from './link-revisions.ts';
import type { Marks } from './marks.ts';
import { settleProjects } from './projects.ts';
import { spreadMarks } from './report-marks.ts';
import { findSuperseded, judgeSeries, saveStates, type Member } from './states.ts';
import { settleTurns } from './turns.ts';

export interface Settled {
  /** The mails of each series that was settled, with their states. A series that is gone has none. */
  series: Map<number, Member[]>;
  changes: Change[];
}

/** Writes the difference for what is marked, and adds its changes to those that the writers have `reported`. */
export async function settleSeries(db: Database, marks: Marks, reported: Change[]): Promise<Settled> {
  if (marks.isEmpty) return { series: new Map(), changes: reported };
  await linkRevisions(db, marks);
  await spreadMarks(db, marks);
  await settleProjects(db, marks);
  const { series, mails } = await judgeSeries(db, marks.series, marks.pulls);
  const arrived = new Set(
    ofType(reported, 'received').flatMap(({ copy, former }) => (former ? [] : copy.id)),
  );
  const changes = [
    ...reported,
    // The first state of a mail is no change.
    ...(await saveStates(db, mails)).filter(({ row }) => !arrived.has(row.id)),
    ...(await settleTurns(db, series)),
    ...(await settleDelegates(db, marks, mails)),
    ...(arrived.size > 0 ? findSuperseded(series) : []),
  ];
  marks.addThreadsOf(mails.map(({ row }) => row));
  await settleDiscussions(db, marks);
  return { series, changes };
}
