import { readAnalysis } from '../../archive/read/mail.ts';
import { loadSeriesMails } from '../../archive/read/series-mbox.ts';
import type { SeriesRecord } from '../../archive/read/series-record.ts';
import { canRepair } from '../../archive/repair/repair-bases.ts';
import { isCurrentPatch } from '../../archive/settle/current-patch.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import type { Site } from '../origin.ts';
import { breaksGitAm, type DamagedPatch } from './damage.tsx';

async function findDamaged(db: Database, patches: MessageRow[]): Promise<DamagedPatch[]> {
  const damaged: DamagedPatch[] = [];
  for (const { id, message_id } of patches.filter((row) => row.damaged)) {
    const { patch } = await readAnalysis(db, id);
    if (patch && breaksGitAm(patch.damage))
      damaged.push({ messageId: message_id, title: patch.subject.title });
  }
  return damaged;
}

export async function readApplying({ read: db }: Store, row: MessageRow, _series: SeriesRecord, site: Site) {
  const patches = (await loadSeriesMails(db, row)).filter(isCurrentPatch).map((patch) => patch.row);
  return { ...site, damaged: await findDamaged(db, patches), canRepair: await canRepair(db, row) };
}

export type Applying = Awaited<ReturnType<typeof readApplying>>;
