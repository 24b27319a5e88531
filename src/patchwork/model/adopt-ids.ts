// Takes over the ids of a Patchwork site. Our own id for the same thing gives way in answers, and keeps leading to it.
import { insertRows } from '../../store/chunks.ts';
import { findByMessageIds } from '../../store/index/messages.ts';
import { loadHolders, loadIdsOf } from '../store/ids.ts';
import type { Database } from '../../store/schema.ts';
import { keyOfNumbered, numberSeries, showBestId, type Numbered } from './ids.ts';

/** For a series, `key` is the Message-ID of any of its mails that the archive has. */
export type Claim = Numbered & { id: number };

export type Adoption =
  | { outcome: 'adopted' | 'unchanged' }
  /** The id names something else, and goes on doing so. The holder's key is empty if its mail was removed. */
  | { outcome: 'taken'; holder: Numbered };

async function seriesOf(db: Database, { kind, key }: Numbered): Promise<number | undefined> {
  return kind === 'series' ? ((await findByMessageIds(db, [key]))[0]?.series ?? undefined) : undefined;
}

async function adoptId(db: Database, claim: Claim): Promise<Adoption> {
  const { kind, key, list, id } = claim;
  const isSame = (numbered: Numbered) => keyOfNumbered(numbered) === keyOfNumbered(claim);
  const holders = await loadHolders(db, kind, [id]);
  if (holders.some(isSame)) return { outcome: 'unchanged' };
  const series = await seriesOf(db, claim);
  // Patchwork numbers the comments on patches and those on covers separately, so two comments may share an id.
  const holder = holders.find(({ is_adopted }) => kind !== 'comment' || !is_adopted);
  if (holder) {
    const isSameSeries =
      series !== undefined && holder.list === list && series === (await seriesOf(db, holder));
    return isSameSeries ? { outcome: 'unchanged' } : { outcome: 'taken', holder };
  }
  await insertRows(db, 'patchwork_ids', [{ kind, key, list, id, is_adopted: 1, is_current: 1 }]);
  if (series === undefined) await showBestId(db, (await loadIdsOf(db, [key])).filter(isSame));
  else await numberSeries(db, [series]);
  return { outcome: 'adopted' };
}

/** Gives the outcome of each claim, in order. It needs a transaction, and may come before or after the mail. */
export async function adoptIds(db: Database, claims: Claim[]): Promise<Adoption[]> {
  const outcomes: Adoption[] = [];
  for (const claim of claims) outcomes.push(await adoptId(db, claim));
  return outcomes;
}
