// Stores the numbers that pipermail gave its mails, from a follow or from files.
import { basename, resolve } from 'node:path';
import { unescape } from 'node:querystring';
import { asError } from 'catch-unknown';
import { group } from 'd3-array';
import {
  DATE_PAGE,
  MAX_DATE_PAGE_BYTES,
  readDatePage,
  type Entry,
} from '../../sources/pipermail/date-page.ts';
import { listVolumes, readVolumeFiles } from '../../sources/pipermail/folder.ts';
import { matchNumbers, toSlot, type Slot } from '../../sources/pipermail/numbers.ts';
import { parseState } from '../../sources/pipermail/state.ts';
import { Refusal, RetryLater, type WebClient } from '../../sources/web/client.ts';
import { WrongContent } from '../../sources/web/errors.ts';
import { findTombstones } from '../../store/admin/tombstones.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadFollows, type SourceRow } from '../../store/ingest/sources.ts';
import { loadMessageIdsOfCopies } from '../../store/old-links/hashes.ts';
import { listFromVolumes, loadVolumes, saveVolume, type VolumeRow } from '../../store/old-links/pipermail.ts';
import type { Database } from '../../store/schema.ts';
import { DAY_MS, HOUR_MS } from '../../store/time.ts';
import { BadInput } from '../errors.ts';
import { tombstoneOf } from '../index/tombstones.ts';
import { readRaw } from '../read/mail.ts';

/** A page can be behind its volume or ahead of it, and a server can be down. */
const SOON_MS = HOUR_MS / 4;
const REFUSED_PAUSE_MS = 7 * DAY_MS;
const ORIGIN = /(?:^|\/)([^/]+)\.txt(?:\.gz)?, mail (\d+)$/;

type Copy = { raw: number; volume: string; place: number };

function save(store: Store, row: VolumeRow, numbers = new Map<number, string>()): Promise<void> {
  return store.write(async (db) => {
    const removed = await findTombstones(db, [...numbers.values()].map(tombstoneOf));
    await saveVolume(
      db,
      row,
      [...numbers].filter(([, id]) => !removed.has(tombstoneOf(id))),
    );
  });
}

/** A receipt names a copy's volume and its place in it, so no volume is fetched again. An import of the same files counts too. */
async function loadCopies(
  db: Database,
  { id, list }: SourceRow,
  volumes: string[],
): Promise<Map<string, Copy[]>> {
  const others = (await loadFollows(db)).filter((each) => each.list === list && each.id !== id);
  const receipts = await listFromVolumes(db, list, volumes.length === 1 ? volumes.join() : '');
  const copies = receipts.flatMap(({ raw, origin }) => {
    const [, volume, place] = ORIGIN.exec(origin) ?? [];
    return volume && !others.some(({ url }) => origin.startsWith(url))
      ? { raw, volume, place: Number(place) }
      : [];
  });
  return group(copies, ({ volume }) => volume);
}

async function loadSlots(store: Store, copies: Copy[], count: number): Promise<Slot[]> {
  const db = store.read;
  const ids = await loadMessageIdsOfCopies(
    db,
    copies.map(({ raw }) => raw),
  );
  const indexed = new Map(ids.map(({ raw, message_id }) => [raw, message_id]));
  const slots = Array<Slot>(count).fill(undefined);
  for (const [place, same] of group(copies, (copy) => copy.place)) {
    const found: Slot[] = [];
    for (const { raw } of same) {
      const slot = await readRaw(db, raw).then(toSlot, (error: unknown) => {
        if (store.isOutage(error)) throw error;
        return undefined;
      });
      found.push(slot && { ...slot, messageId: indexed.get(raw) ?? slot.messageId });
    }
    // A volume that was made anew may have had another mail in this place.
    if (found.every((slot) => slot?.messageId === found[0]?.messageId)) slots[place - 1] = found[0];
  }
  return Array.from(slots);
}

async function fetchEntries(web: WebClient, url: URL, signal: AbortSignal): Promise<Entry[]> {
  const { body } = await web.get(url, { signal, maxBytes: MAX_DATE_PAGE_BYTES });
  const entries = readDatePage(body);
  if (entries.length === 0) throw new WrongContent("pipermail's list of a volume's mails", url, body);
  return entries;
}

/** Reads the page of each volume that has changed since its numbers were taken. A page that fails holds up no mail. */
export async function syncNumbers(
  store: Store,
  follow: SourceRow,
  { web, signal, now = Date.now() }: { web: WebClient; signal: AbortSignal; now?: number },
): Promise<void> {
  const folder = new URL('.', follow.url);
  const archive = { name: unescape(basename(folder.pathname)).toLowerCase(), host: folder.hostname };
  const rows = (await loadVolumes(store.read, archive.name)).filter(({ host }) => host === archive.host);
  const known = new Map(rows.map((row) => [row.volume, row]));
  const due = [...parseState(follow.state ?? undefined, follow.since).volumes].flatMap(
    ([written, { count, digest }]) => {
      const before = known.get(unescape(written));
      // A follow that was added again from an earlier date has more of the same volume.
      const stamp = `${follow.since} ${digest}`;
      const isChanged =
        before?.list === follow.list ? before.digest !== stamp : !before?.digest.endsWith(digest);
      const isDue = count > 0 && (isChanged || (before?.retry_at ?? Infinity) <= now);
      return isDue ? { written, count, digest: stamp, isChanged, listed: before?.listed ?? 0 } : [];
    },
  );
  let copies: Map<string, Copy[]> | undefined;
  for (const { written, count, digest, isChanged, listed } of due) {
    const row = { ...archive, volume: unescape(written), list: follow.list, digest };
    let entries: Entry[];
    try {
      entries = await fetchEntries(web, new URL(`${written}/${DATE_PAGE}`, folder), signal);
    } catch (error) {
      if (signal.aborted || error instanceof RetryLater) throw error;
      const isRefused = error instanceof Refusal;
      const retry_at = now + (isRefused && !isChanged ? REFUSED_PAUSE_MS : SOON_MS);
      await save(store, { ...row, listed, error: asError(error).message, retry_at });
      if (isRefused) continue;
      return;
    }
    copies ??= await loadCopies(
      store.read,
      follow,
      due.map((each) => each.written),
    );
    const numbers = matchNumbers(entries, await loadSlots(store, copies.get(written) ?? [], count));
    const retry_at = isChanged && entries.length !== count ? now + SOON_MS : null;
    await save(store, { ...row, listed: entries.length, error: null, retry_at }, numbers);
  }
}

export interface NumbersImport {
  list: string;
  /** Where the archive was on the web. By default its name is the folder's, on any host. */
  url?: URL | undefined;
}

/** Takes the numbers from an archive's folder, and says how each volume went. */
export async function* importNumbers(store: Store, folder: string, { list, url }: NumbersImport) {
  const volumes = await listVolumes(folder).catch((error: unknown) => {
    throw new BadInput(`cannot read the folder ${folder}: ${asError(error).message}`);
  });
  if (volumes.length === 0)
    throw new BadInput(`expected pipermail's volumes, such as 2007-August.txt, in ${folder}, got none`);
  const name = basename(
    url ? unescape(url.pathname.replace(/[^/]*\.html$/, '')) : resolve(folder),
  ).toLowerCase();
  for (const volume of volumes) {
    const files = await readVolumeFiles(folder, volume).catch(asError);
    if (files instanceof Error) {
      yield { name, volume: volume.name, listed: 0, matched: 0, error: files.message };
      continue;
    }
    const numbers = matchNumbers(files.entries, files.slots);
    const result = { name, volume: volume.name, listed: files.entries.length, error: null };
    await save(store, { ...result, host: url?.hostname ?? '', list, digest: '', retry_at: null }, numbers);
    yield { ...result, matched: numbers.size };
  }
}
