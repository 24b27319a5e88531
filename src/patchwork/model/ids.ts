// The integer ids of Patchwork's API. An id is given once, names the same thing for good, and is never reused.
import { group, least } from 'd3-array';
import { insertRows } from '../../store/chunks.ts';
import { findByMessageIds, loadLists } from '../../store/index/messages.ts';
import { OWN_IDS_AFTER } from '../../store/migrations/format-2/own-ids.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { hasMailFrom, lastOwnId, loadHolders, loadIdsOf, loadListings, updateId } from '../store/ids.ts';
import { ID_KINDS, type IdKind, type IdRow } from '../store/schema.ts';

/** Something that has an id. `IdRow` says what `key` and `list` hold for each kind. */
export type Numbered = Pick<IdRow, 'kind' | 'key' | 'list'>;

export const keyOfNumbered = ({ kind, list, key }: Numbered) => `${kind} ${list} ${key}`;

/** A pull request counts as a patch, and any mail without a state as a comment. */
export function idKindOf({ kind, state }: Pick<MessageRow, 'kind' | 'state'>) {
  if (state === null) return 'comment';
  return kind === 'cover' ? 'cover' : 'patch';
}

/** The row id of the key mail of a patch's or a cover's series. A pull request is a series of its own here. */
export const seriesKeyOf = ({ id, series }: Pick<MessageRow, 'id' | 'series'>) => series ?? id;

export const isPull = ({ state, series }: Pick<MessageRow, 'state' | 'series'>) =>
  state !== null && series === null;

async function insertNewIds(db: Database, owners: Numbered[]): Promise<void> {
  for (const [kind, same] of group(owners, (numbered) => numbered.kind)) {
    const last = await lastOwnId(db, kind);
    await insertRows(
      db,
      'patchwork_ids',
      same.map(({ key, list }, at) => ({ kind, key, list, id: last + at + 1, is_adopted: 0, is_current: 1 })),
    );
  }
}

/** Gives an id to each of these that has none. */
export async function giveIds(db: Database, owners: Numbered[]): Promise<void> {
  const known = new Set(
    (
      await loadIdsOf(
        db,
        owners.map(({ key }) => key),
      )
    ).map(keyOfNumbered),
  );
  await insertNewIds(
    db,
    owners.filter((numbered) => !known.has(keyOfNumbered(numbered)) && known.add(keyOfNumbered(numbered))),
  );
}

export function giveUserId(db: Database, name: string): Promise<void> {
  return giveIds(db, [{ kind: 'user', key: name, list: '' }]);
}

/** Leaves out this many ids of each kind, by a row that names nothing. Those of checks follow their rows. */
export async function skipIds(db: Database, gap: number): Promise<void> {
  for (const kind of ID_KINDS.filter((each) => each !== 'check')) {
    const id = (await lastOwnId(db, kind)) + gap;
    await insertRows(db, 'patchwork_ids', [{ kind, id, key: '', list: '', is_adopted: 0, is_current: 0 }]);
  }
}

export async function giveRelationId(db: Database): Promise<number> {
  await insertNewIds(db, [{ kind: 'relation', key: '', list: '' }]);
  return lastOwnId(db, 'relation');
}

/** Of several ids for one thing, answers show the adopted one, or else the oldest. */
export async function showBestId(db: Database, ids: IdRow[]): Promise<void> {
  const best = least(ids, (a, b) => b.is_adopted - a.is_adopted || a.id - b.id);
  for (const row of ids) {
    const is_current = row === best ? 1 : 0;
    if (row.is_current !== is_current) await updateId(db, row, { is_current });
  }
}

/**
 * A series' id is tied to one of its mails, and not to its key mail, so a late cover changes nothing. When two series
 * turn out to be one, both ids lead to it.
 */
export async function numberSeries(db: Database, series: Iterable<number>): Promise<void> {
  const members = (await loadListings(db, 'series', series)).sort((a, b) => a.id - b.id);
  const ids = group(
    await loadIdsOf(
      db,
      members.map(({ message_id }) => message_id),
    ),
    keyOfNumbered,
  );
  const unnumbered: Numbered[] = [];
  for (const onList of group(members, (mail) => `${mail.series} ${mail.list}`).values()) {
    const owners = onList.map(({ message_id: key, list }): Numbered => ({ kind: 'series', key, list }));
    const held = owners.flatMap((numbered) => ids.get(keyOfNumbered(numbered)) ?? []);
    if (held.length > 0) await showBestId(db, held);
    else if (onList.some(({ is_ignored }) => !is_ignored)) unnumbered.push(...owners.slice(0, 1));
  }
  await insertNewIds(db, unnumbered);
}

/** Numbers these mails on each of their lists, with their senders, lists and series, and these further series. */
export async function numberMails(db: Database, mails: Iterable<number>, series: Iterable<number> = []) {
  const listings = (await loadListings(db, 'id', mails)).sort((a, b) => a.id - b.id);
  await giveIds(
    db,
    listings.flatMap((mail): Numbered[] => [
      { kind: 'project', key: mail.list, list: '' },
      { kind: 'person', key: mail.sender, list: '' },
      { kind: idKindOf(mail), key: mail.message_id, list: mail.list },
      ...(isPull(mail) && !mail.is_ignored
        ? [{ kind: 'series' as const, key: mail.message_id, list: mail.list }]
        : []),
    ]),
  );
  await numberSeries(db, [...series, ...listings.flatMap((mail) => mail.series ?? [])]);
}

/** Finds what an id names, be it the current id or an earlier one. */
export async function findNumbered(db: Database, kind: IdKind, id: number): Promise<IdRow | undefined> {
  return (await loadHolders(db, kind, [id])).find(({ key }) => key !== '');
}

/** Finds the mail and the list that an id names, unless it is withdrawn. For a series, it finds one of its mails. */
export async function findMailById(db: Database, kind: 'patch' | 'cover' | 'series' | 'comment', id: number) {
  const numbered = await findNumbered(db, kind, id);
  const [row] = numbered ? await findByMessageIds(db, [numbered.key]) : [];
  if (!numbered || !row) return undefined;
  // A link to a comment still leads to its mail if that has turned out to be a patch.
  const isStillThat = kind === 'comment' || (kind === 'series' ? row.state !== null : idKindOf(row) === kind);
  const isListed = isStillThat && (await loadLists(db, [row.id])).some(({ list }) => list === numbered.list);
  return isListed ? { row, list: numbered.list } : undefined;
}

/** Finds a sender's address, unless all their mail is withdrawn. */
export async function findSenderById(db: Database, id: number): Promise<string | undefined> {
  const sender = (await findNumbered(db, 'person', id))?.key;
  return sender !== undefined && (await hasMailFrom(db, sender)) ? sender : undefined;
}

/** Loads the current ids of these keys, and gives a function that looks one up. For a series of several mails, see `loadSeriesIds`. */
export async function loadCurrentIds(db: Database, keys: Iterable<string>) {
  const rows = (await loadIdsOf(db, keys)).filter(({ is_current }) => is_current);
  const ids = new Map(rows.map((row) => [keyOfNumbered(row), row.id]));
  return (kind: IdKind, key: string, list = ''): number | undefined =>
    // A check's row id is durable, so it needs a row here only for an adopted id.
    ids.get(keyOfNumbered({ kind, key, list })) ??
    (kind === 'check' ? OWN_IDS_AFTER + Number(key) : undefined);
}

export async function findCheckRowId(db: Database, id: number): Promise<number> {
  return Number((await findNumbered(db, 'check', id))?.key ?? id - OWN_IDS_AFTER);
}
