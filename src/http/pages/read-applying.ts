import { skipsGitWork } from '../../archive/bases/git-work.ts';
import { readSeriesWithBase } from '../../archive/bases/on-demand.ts';
import { readAnalysis, requireMail } from '../../archive/read/mail.ts';
import type { SeriesRecord } from '../../archive/read/series-record.ts';
import { readRepairOutcome } from '../../archive/repair/outcome.ts';
import { readCommitUrls } from '../../archive/repositories/publishing.ts';
import { findLinks } from '../../archive/repositories/repositories.ts';
import { isPublished } from '../../archive/settle/published.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import type { Site } from '../origin.ts';
import { breaksGitAm, type DamagedPatch } from './damage.tsx';

/** The patches that git cannot apply as they are. */
async function findDamaged(db: Database, { patches }: SeriesRecord): Promise<DamagedPatch[]> {
  const damaged: DamagedPatch[] = [];
  for (const { messageId, title } of patches.filter((patch) => patch.damaged)) {
    const row = await requireMail(db, messageId);
    // The mail alone does not show that its tabs became spaces.
    if (!row.damaged || breaksGitAm((await readAnalysis(db, row.id)).patch?.damage ?? []))
      damaged.push({ messageId, title: title ?? '' });
  }
  return damaged;
}

export async function readApplying(store: Store, row: MessageRow, series: SeriesRecord, site: Site) {
  const db = store.read;
  const { base, conflict, git, previous, patches } = series;
  const links = await findLinks(db, patches[0]?.lists ?? []);
  const damaged = await findDamaged(db, series);
  const mayNeedRepair = links.length > 0 && (damaged.length > 0 || (!base && series.complete));
  const repair = mayNeedRepair ? await readRepairOutcome(store, row) : null;
  const commits = [base?.commit, conflict?.commit, repair && 'base' in repair && repair.base];
  return {
    ...site,
    isPostponed: skipsGitWork(store),
    damaged,
    repair,
    isPublished: links.some((link) => link.id === base?.repository && isPublished(link)),
    earlier: git && previous ? await readSeriesWithBase(store, await requireMail(db, previous)) : null,
    commitUrls: await readCommitUrls(db, commits),
  };
}

export type Applying = Awaited<ReturnType<typeof readApplying>>;
