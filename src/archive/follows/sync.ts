import { isAbsolute } from 'node:path';
import { asError } from 'catch-unknown';
import { mirrorBytes } from '../../git/mirror.ts';
import type { RemoteOptions } from '../../git/remote-process.ts';
import { parseMailDate } from '../../mail/date.ts';
import { Header } from '../../mail/header.ts';
import type { SkippedInput } from '../../sources/incoming.ts';
import type { MailSource, SourceBatch } from '../../sources/source.ts';
import { RetryLater, WebClient } from '../../sources/web/client.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadFollows, type FollowRow, type FollowSummary } from '../../store/ingest/follows.ts';
import { DAY_MS } from '../../store/time.ts';
import type { Extractor } from '../parse/extract.ts';
import { importBatches, type ImportCounts, type ImportObserver } from '../ingest/import.ts';
import type { Indexer } from '../ingest/indexer.ts';
import { toIso } from '../phrases/time.ts';
import { mirrorFolder } from './follows.ts';
import { retryTimeOf, withFollowLease, type Lease } from './schedule.ts';

export interface SyncOptions {
  client?: WebClient;
  /** Stops the sync, which the next one resumes. */
  signal?: AbortSignal;
  observer?: ImportObserver;
  fetching?: RemoteOptions['progressed'];
  keepsNoArchive?: boolean;
  indexer?: Indexer;
}

/** Loads only the kind that is needed, since a short sync spends much of its time on loading. */
async function sourceOf(
  store: Store,
  follow: FollowRow,
  { client = new WebClient(), fetching }: SyncOptions,
): Promise<MailSource> {
  const { url, manifest_url, since } = follow;
  if (follow.kind === 'pipermail') {
    const { PipermailSource } = await import('../../sources/pipermail/pipermail-source.ts');
    return new PipermailSource(url, { web: client, since: since === null ? null : new Date(since) });
  }
  const { PublicInboxSource } = await import('../../sources/public-inbox/public-inbox-source.ts');
  if (isAbsolute(url)) return new PublicInboxSource(url);
  const folder = mirrorFolder(store, follow);
  return new PublicInboxSource(url, {
    client,
    manifestUrl: manifest_url === null ? null : new URL(manifest_url),
    folder,
    since,
    progressed: fetching,
  });
}

/** A mail whose date cannot be read is kept. */
function isBefore(raw: Buffer, since: number): boolean {
  try {
    return (parseMailDate(new Header(raw).value('date'))?.getTime() ?? since) < since;
  } catch {
    return false;
  }
}

/** History that comes late, because its file could not be read at first, is known by its date. */
function isNews(raw: Buffer, { synced_at, history_end }: FollowRow): boolean {
  return synced_at !== null && (history_end === null || !isBefore(raw, history_end - DAY_MS));
}

/** Leaves out old history, but not a new mail from a sender whose clock is wrong. */
async function* withoutOldHistory(
  batches: AsyncIterable<SourceBatch>,
  { since, synced_at }: FollowRow,
  signal: AbortSignal,
): AsyncGenerator<SourceBatch> {
  let isHistory = synced_at === null;
  for await (const batch of batches) {
    signal.throwIfAborted();
    if (batch.inventory?.isRewritten) isHistory = true;
    if (since === null || !isHistory) yield batch;
    else yield { ...batch, mails: batch.mails.filter(({ raw }) => !isBefore(raw, since)) };
  }
}

async function readSource(store: Store, extractor: Extractor, lease: Lease, options: SyncOptions) {
  const { follow } = lease;
  const signal = AbortSignal.any([lease.signal, ...(options.signal ? [options.signal] : [])]);
  const reader = await (await sourceOf(store, follow, options)).open(signal, follow.state ?? undefined);
  const skips = new Set<SkippedInput>();
  const counts = await importBatches(
    store,
    extractor,
    withoutOldHistory(reader.readAfter(follow.position), follow, signal),
    {
      list: follow.list,
      isNews: (raw) => isNews(raw, follow),
      isLive: follow.synced_at !== null,
      keepsNoArchive: options.keepsNoArchive,
      indexer: options.indexer,
      saveCursor({ db }, { position, state, skipped: inputs }) {
        for (const input of inputs) skips.add(input);
        const skipped = follow.skipped + [...skips].filter(({ failed }) => !failed).length;
        return lease.save(db, { position, skipped, ...(state !== undefined && { state }) });
      },
    },
    options.observer,
  ).finally(() => reader.close());
  const failed = [...skips].find((input) => input.failed);
  return { counts, failure: failed && `${failed.origin}: ${failed.skipped}` };
}

/** Takes what is new at a follow's source, and records how that went. Returns undefined if its host is busy. */
export async function syncFollow(
  store: Store,
  extractor: Extractor,
  wanted: FollowSummary,
  options: SyncOptions,
): Promise<ImportCounts | undefined> {
  const retryAt = retryTimeOf(await loadFollows(store.read), wanted);
  if (retryAt > Date.now())
    throw new RetryLater(`the server has asked to wait until ${toIso(retryAt)}`, retryAt);
  return withFollowLease(store, wanted, async (lease) => {
    const record = async (outcome: Partial<FollowRow>) => {
      const mirror_bytes = await mirrorBytes(mirrorFolder(store, wanted));
      await store.write((db) => lease.save(db, { ...outcome, mirror_bytes, tried_at: Date.now() }));
    };
    try {
      const { counts, failure = null } = await readSource(store, extractor, lease, options);
      // An old file that cannot be read is reported, and holds up neither new mail nor its events.
      const { synced_at, history_end } = lease.follow;
      const end = failure === null ? null : synced_at === null ? Date.now() : history_end;
      await record({ synced_at: Date.now(), history_end: end, failures: 0, retry_at: 0, error: failure });
      return counts;
    } catch (error) {
      if (options.signal?.aborted) throw error;
      const retry_at = error instanceof RetryLater ? error.retryAt : 0;
      // When the database itself is failing, the first error is the one to report.
      await record({ error: asError(error).message, failures: lease.follow.failures + 1, retry_at }).catch(
        () => undefined,
      );
      throw error;
    }
  });
}
