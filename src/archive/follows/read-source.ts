// The one loop over a source with a cursor. What differs between a mailbox and a follow is in their `Reading`.
import { asError } from 'catch-unknown';
import type { MailSource, SourceReader } from '../../sources/source.ts';
import { RetryLater } from '../../sources/web/errors.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { SourceRow, SourceSummary } from '../../store/ingest/sources.ts';
import { bit, type Database } from '../../store/schema.ts';
import type { ImportOptions } from '../ingest/import.ts';
import type { Batches, ScreenedBatch } from '../ingest/intake.ts';
import { toIso } from '../phrases/time.ts';
import { advance, historyEndOf, postpone, rewind, timingOf, unfetchedOf } from './cursor.ts';

/** An idle source is not worth a write for each poll. */
const RECORD_INTERVAL_MS = 10_000;

export interface Reading {
  signal: AbortSignal;
  load(db: Database): Promise<SourceRow | undefined>;
  /** Fails if this process may no longer read the source. */
  save(db: Database, change: Partial<SourceRow>): Promise<void>;
  /** Stores batches, passing `cursor` on to the intake. */
  take(
    batches: Batches,
    source: SourceRow,
    cursor: Pick<ImportOptions, 'timingOf' | 'saveCursor'>,
  ): Promise<void>;
  /** One reason for each thing in a batch that counts as skipped. */
  skipReasons(batch: ScreenedBatch): string[];
  /** What else to record with the outcome of a sync. */
  measure?(): Promise<Partial<SourceRow>>;
  onRenumbered?(generation: number): void;
  /** All that the source has for now is stored. */
  onSynced?(): void;
}

export function describeSync(source: SourceSummary) {
  const { synced_at, error } = source;
  return {
    lastSync: toIso(synced_at),
    lagSeconds: synced_at === null ? null : Math.round((Date.now() - synced_at) / 1000),
    error: error ?? unfetchedOf(source)[0]?.reason ?? null,
  };
}

/** Returns the cursor to read from. A source that is new, or has renumbered its mail, is read from its start. */
async function resume(
  store: Store,
  name: string,
  reader: SourceReader,
  reading: Reading,
): Promise<SourceRow> {
  const { generation } = reader;
  const known = await reading.load(store.read);
  if (known?.generation === generation) return known;
  if (known?.generation) reading.onRenumbered?.(generation);
  await store.write(async (db) => {
    // If another process got here first, its cursor is kept.
    if ((await reading.load(db))?.generation === generation) return;
    await reading.save(db, {
      ...(await rewind(db, name)),
      generation,
      history_end: historyEndOf(known, reader),
    });
  });
  return resume(store, name, reader, reading);
}

/** Stores batches and moves the cursor with each. Returns the first part of the source that could not be read. */
async function takeBatches(batches: Batches, from: SourceRow, reading: Reading): Promise<string | null> {
  let failure: string | null = null;
  await reading.take(batches, from, {
    timingOf: (mail) => timingOf(mail, from),
    async saveCursor({ db, now }, batch) {
      const failed = batch.skipped.find((input) => input.failed);
      if (failed) failure ??= `${failed.origin}: ${failed.skipped}`;
      const stored = await reading.load(db);
      // A rescan or another process may have moved it.
      const isInPlace =
        stored?.generation === from.generation && stored.position === Math.max(from.position, batch.previous);
      await reading.save(
        db,
        isInPlace ? advance(stored, batch, reading.skipReasons(batch), now) : { is_followed: 1 },
      );
    },
  });
  return failure;
}

async function fetchAgain(store: Store, reader: SourceReader, reading: Reading): Promise<void> {
  const source = await reading.load(store.read);
  if (source?.generation !== reader.generation) return;
  for (const { position } of unfetchedOf(source).filter(({ due }) => due <= Date.now())) {
    // The next try is scheduled first, since this one may end the connection.
    await store.write(async (db) =>
      reading.save(db, postpone((await reading.load(db)) ?? source, position, Date.now())),
    );
    await takeBatches(reader.readAgain?.(position) ?? [], source, reading);
  }
}

/** An old file that cannot be read is reported, and holds up neither new mail nor its events. */
function successOf({ history_end, history_ended_at }: SourceRow, failure: string | null): Partial<SourceRow> {
  const now = Date.now();
  return {
    ...(history_end === null && { history_end: 0 }),
    history_ended_at: failure === null ? null : history_end === null ? now : history_ended_at,
    synced_at: now,
    failures: 0,
    retry_at: 0,
    error: failure,
    cannot_store: 0,
  };
}

/** Takes new mail whenever the source may have some, until it ends or fails, and records how that went. */
export async function readSource(store: Store, source: MailSource, reading: Reading): Promise<void> {
  const record = async (outcome: (stored: SourceRow | undefined) => Partial<SourceRow>) => {
    const measured = await reading.measure?.();
    await store.write(async (db) =>
      reading.save(db, { ...outcome(await reading.load(db)), ...measured, tried_at: Date.now() }),
    );
  };
  let reader: SourceReader | undefined;
  let recordedAt = 0;
  try {
    reader = await source.open(reading.signal, (await reading.load(store.read))?.state ?? undefined);
    do {
      // The cursor is loaded each time, since a rescan or another process may have moved it.
      const cursor = await resume(store, source.name, reader, reading);
      const failure = await takeBatches(reader.readAfter(cursor.position), cursor, reading);
      reading.onSynced?.();
      if (Date.now() - recordedAt >= RECORD_INTERVAL_MS) {
        recordedAt = Date.now();
        await record(() => successOf(cursor, failure));
      }
      await fetchAgain(store, reader, reading);
    } while (await reader.waitForMore());
  } catch (error) {
    if (reading.signal.aborted) throw error;
    // When the database itself is failing, the first error is the one to report.
    await record((stored) => ({
      error: asError(error).message,
      cannot_store: bit(store.isOutage(error)),
      failures: (stored?.failures ?? 0) + 1,
      retry_at: error instanceof RetryLater ? error.retryAt : 0,
    })).catch(() => undefined);
    throw error;
  } finally {
    reader?.close();
  }
}
