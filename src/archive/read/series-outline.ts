import type { IndexedMail } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { loadSeriesStatuses } from '../../store/tracking/turns.ts';
import { toIso } from '../phrases/time.ts';
import { loadDependencyFields, type DependencyFields } from '../references/dependencies.ts';
import { toWaiting } from '../settle/waiting.ts';
import type { SeriesPosition } from './mail-status.ts';
import type { Summary } from './records.ts';
import { loadSeriesMails } from './series-mbox.ts';
import type { SeriesRecord } from './series-record.ts';

interface Member extends Pick<Summary, 'messageId' | 'title' | 'date'> {
  series: Pick<SeriesPosition, 'position'> | null;
}

/** What the page of one mail shows of its series. A `SeriesRecord` has all of this, and costs far more. */
export interface SeriesOutline
  extends Pick<SeriesRecord, 'key' | 'version' | 'total' | 'waiting'>, DependencyFields {
  cover: Member | null;
  patches: Member[];
  replaced: Member[];
}

function toMember({ row, facts }: IndexedMail): Member {
  return {
    messageId: row.message_id,
    title: facts.seriesPart?.title ?? null,
    date: toIso(facts.date),
    series: { position: row.position ?? 1 },
  };
}

export async function readSeriesOutline(
  db: Database,
  row: MessageRow,
  { key, version, total }: SeriesPosition,
): Promise<SeriesOutline> {
  const id = row.series ?? row.id;
  const mails = await loadSeriesMails(db, row);
  const current = mails.filter((mail) => !mail.row.replaced);
  const cover = current.find(({ facts }) => facts.kind !== 'patch');
  return {
    key,
    version,
    total,
    waiting: toWaiting((await loadSeriesStatuses(db, [id])).get(id)),
    ...(await loadDependencyFields(db, [id]))(id),
    cover: cover ? toMember(cover) : null,
    patches: current.filter(({ facts }) => facts.kind === 'patch').map(toMember),
    replaced: mails.filter((mail) => mail.row.replaced).map(toMember),
  };
}
