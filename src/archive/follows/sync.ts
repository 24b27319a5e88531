import { isAbsolute } from 'node:path';
import { mirrorBytes } from '../../git/mirror.ts';
import type { RemoteOptions } from '../../git/remote-process.ts';
import { isBefore } from '../../sources/is-before.ts';
import type { MailSource, SourceBatch } from '../../sources/source.ts';
import { RetryLater, WebClient } from '../../sources/web/client.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadFollows, loadSource, updateSource, type SourceSummary } from '../../store/ingest/sources.ts';
import type { Extractor } from '../parse/extract.ts';
import { importBatches, type ImportCounts, type ImportObserver } from '../ingest/import.ts';
import type { Indexer } from '../ingest/indexer.ts';
import type { Batches } from '../ingest/intake.ts';
import { toIso } from '../phrases/time.ts';
import { mirrorFolder } from './follows.ts';
import { readSource } from './read-source.ts';
import { retryTimeOf, withFollowLease } from './schedule.ts';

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
  follow: SourceSummary,
  { client = new WebClient(), fetching }: SyncOptions,
): Promise<MailSource> {
  const { url, manifest_url, since } = follow;
  if (follow.kind === 'pipermail') {
    const { PipermailSource } = await import('../../sources/pipermail/pipermail-source.ts');
    return new PipermailSource(url, { web: client, since: since === null ? null : new Date(since) });
  }
  if (follow.kind === 'hyperkitty') {
    const { HyperKittySource } = await import('../../sources/hyperkitty/hyperkitty-source.ts');
    return new HyperKittySource(url, { web: client, since });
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

/** Leaves out old history, but not a new mail from a sender whose clock is wrong. */
async function* withoutOldHistory(
  batches: Batches,
  { since, history_end }: SourceSummary,
  signal: AbortSignal,
): AsyncGenerator<SourceBatch> {
  let isHistory = history_end === null;
  for await (const batch of batches) {
    signal.throwIfAborted();
    if (batch.inventory?.isRewritten) isHistory = true;
    if (since === null || !isHistory) yield batch;
    else yield { ...batch, mails: batch.mails.filter(({ raw }) => !isBefore(raw, since)) };
  }
}

/** Takes what is new at a follow's source, and records how that went. Returns undefined if its host is busy. */
export async function syncFollow(
  store: Store,
  extractor: Extractor,
  wanted: SourceSummary,
  options: SyncOptions,
): Promise<ImportCounts | undefined> {
  const retryAt = retryTimeOf(await loadFollows(store.read), wanted);
  if (retryAt > Date.now())
    throw new RetryLater(`the server has asked to wait until ${toIso(retryAt)}`, retryAt);
  return withFollowLease(store, wanted, async (lease) => {
    const { keepsNoArchive, indexer, observer } = options;
    const signal = AbortSignal.any([lease.signal, ...(options.signal ? [options.signal] : [])]);
    let counts: ImportCounts | undefined;
    await readSource(store, await sourceOf(store, wanted, options), {
      signal,
      load: (db) => loadSource(db, { id: wanted.id }),
      async save(db, change) {
        await lease.renew(db);
        await updateSource(db, { id: wanted.id }, change);
      },
      measure: async () => ({ mirror_bytes: await mirrorBytes(mirrorFolder(store, wanted)) }),
      // A file's reason can be any text, so all are counted as one.
      skipReasons: ({ skipped }) => skipped.flatMap(({ failed }) => (failed ? [] : 'unreadable')),
      async take(batches, follow, cursor) {
        const importing = { ...cursor, list: follow.list, keepsNoArchive, indexer };
        counts = await importBatches(
          store,
          extractor,
          withoutOldHistory(batches, follow, signal),
          importing,
          observer,
        );
        const synced = follow.kind === 'pipermail' && (await loadSource(store.read, { id: wanted.id }));
        if (!synced) return;
        const { syncNumbers } = await import('./numbers.ts');
        await syncNumbers(store, synced, { web: options.client ?? new WebClient(), signal });
      },
    });
    return counts;
  });
}
