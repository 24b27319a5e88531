import { setTimeout as sleep } from 'node:timers/promises';
import { asError } from 'catch-unknown';
import { BadInput } from '../archive/errors.ts';
import {
  addFollow,
  describeFollow,
  findFollows,
  listFollows,
  removeFollow,
} from '../archive/follows/follows.ts';
import { syncFollow, type SyncOptions } from '../archive/follows/sync.ts';
import type { Extractor } from '../archive/parse/extract.ts';
import { indexAllPending } from '../archive/index/pipeline.ts';
import { readKeepsNoArchive } from '../settings/settings.ts';
import { WebClient } from '../sources/web/client.ts';
import type { Store } from '../store/dialect/dialect.ts';
import type { SourceSummary } from '../store/ingest/sources.ts';
import { abortOnExitSignal, fetchDisplay } from './fetching.ts';
import { describeCounts, reportingObserver, warnOfLeftOut } from './import-report.ts';
import { printItems } from '../terminal/listing.ts';
import { Progress } from '../terminal/progress.ts';
import { formatMegabytes, printJson, printLines, warn } from '../terminal/terminal.ts';
import { withExtractor } from './with-extractor.ts';
import { requireArchive, withExistingStore, withStore } from './with-store.ts';

const BUSY_PAUSE_MS = 250;

interface Options {
  list?: string;
  json?: boolean;
}

const client = new WebClient({
  onRetry: (reason, waitMs) => warn(`${reason}; trying again in ${Math.ceil(waitMs / 1000)} s`),
});

export async function add(url: string, options: Options & { list: string; since?: number }): Promise<void> {
  const { probeSource } = await import('../sources/probe.ts');
  const source = await probeSource(client, url);
  const added = await withStore((store) => addFollow(store, source, options));
  await (options.json
    ? printJson(added)
    : printLines(
        `Follow ${added.id} takes ${added.list} from the ${added.kind} archive at ${added.url}. "patchtrail follow sync" or the daemon fetches its mail.`,
      ));
}

export async function list(options: Options): Promise<void> {
  const follows = await withExistingStore((store) => listFollows(store.read));
  await printItems(follows, options, 'Nothing is followed.', (each) => ({
    ID: each.id,
    LIST: each.list,
    KIND: each.kind,
    URL: each.url,
    SINCE: each.since,
    MIRROR: each.mirrorBytes === null ? null : formatMegabytes(each.mirrorBytes),
    'LAST SYNC': each.lastSync,
    ERROR: each.error,
  }));
}

export async function remove(which: string | undefined, options: Options): Promise<void> {
  if (!which && !options.list) throw new BadInput('give the id or the URL of a follow, or --list');
  await withExistingStore(async (store) => {
    for (const follow of await findFollows(store.read, which, options.list)) {
      await removeFollow(store, follow);
      await printLines(`${follow.list} no longer follows ${follow.url}. Its mail stays.`);
    }
  });
}

async function syncOne(
  store: Store,
  extract: Extractor,
  follow: SourceSummary,
  signal: AbortSignal,
  { json }: Options,
) {
  const progress = new Progress();
  const options: SyncOptions = {
    client,
    signal,
    keepsNoArchive: readKeepsNoArchive(process.env),
    observer: reportingObserver(progress),
    fetching: fetchDisplay(),
  };
  const attempt = () => syncFollow(store, extract, follow, options).finally(() => progress.clear());
  let counts = await attempt();
  if (!counts) warn(`waiting for another process that is syncing ${follow.url} or its host`);
  while (!counts) counts = await sleep(BUSY_PAUSE_MS).then(attempt);

  warnOfLeftOut(counts);
  const [synced = follow] = await findFollows(store.read, String(follow.id));
  const record = describeFollow(synced);
  if (json) return printJson({ ...record, ...counts });
  const mirror =
    record.mirrorBytes === null ? '' : `; the mirror takes ${formatMegabytes(record.mirrorBytes)}`;
  await printLines(`${follow.url}: read ${describeCounts(counts, progress.seconds)}${mirror}`);
}

export async function sync(which: string | undefined, options: Options): Promise<void> {
  await requireArchive();
  const signal = abortOnExitSignal();
  await withExtractor(async (store, extract) => {
    for (const follow of await findFollows(store.read, which, options.list)) {
      await syncOne(store, extract, follow, signal, options).catch(async (error: unknown) => {
        if (store.isOutage(error)) throw error;
        warn(`cannot sync ${follow.list} from ${follow.url}: ${asError(error).message}`);
        process.exitCode = 1;
        // The mail that came before the failure becomes searchable too.
        await indexAllPending(store, extract);
      });
    }
  });
}
