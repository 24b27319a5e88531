// One sync of a pipermail archive: decides which volumes to fetch, and turns their mail into batches.
import { asError } from 'catch-unknown';
import { inBatches } from '../batches.ts';
import type { SourceBatch } from '../source.ts';
import { Refusal, RetryLater } from '../web/client.ts';
import { MAX_OUTAGES } from '../web/mbox-download.ts';
import { MONTH_MS, toVolume, type Volume } from './index-page.ts';
import type { Site } from './site.ts';
import { Spool } from '../web/spool.ts';
import { formatState, type SiteState, type VolumeState } from './state.ts';
import { isRetryDue, readVolume, type Step } from './volume.ts';

/** A mail with a false Date can open a volume years ahead, which is not where new mail goes. */
const MAX_AHEAD_MS = MONTH_MS;
/** The index rounds sizes, so it may never show a late mail. Each volume is asked for after this long. */
const RECHECK_MS = 7 * 24 * 3_600_000;
/** A sync asks for no more than these, so that new mail does not wait long. */
const MAX_RECHECKS = 20;

export class Sync {
  /** What ends the sync, once the mail that could be read is stored. */
  private failure: unknown;

  /** `state` is kept in step with the batches that are given. */
  constructor(
    private readonly site: Site,
    private readonly state: SiteState,
    private readonly settleMs: number,
    private readonly now: number,
  ) {}

  async *batchesAfter(position: number): AsyncGenerator<SourceBatch> {
    const { site, state, now } = this;
    let stored = formatState(state);
    const index = await site.readIndex(state.charset === undefined ? undefined : state.index);
    if (index.volumes) state.charset = index.charset;
    const listed =
      index.volumes ?? [...state.volumes.values()].flatMap(({ file, label }) => toVolume(file, label) ?? []);
    if (listed.length === 0 && state.volumes.size > 0)
      throw new Refusal(`expected ${site.urlOf('').href} to list the archive's volumes as before, got none`);
    const volumes = listed.filter(({ end }) => end > (state.since ?? -Infinity));
    const [current, previous] = volumes.filter(({ start }) => start <= now + MAX_AHEAD_MS).reverse();
    state.volumes = new Map(volumes.map((volume) => [volume.name, this.updated(volume, current)]));
    state.index = index.validators;
    this.markRechecks();

    const steps = this.steps(volumes, current, previous, index.isRedirected);
    for await (const batch of inBatches(steps)) {
      for (const { name, known } of batch) state.volumes.set(name, known);
      const mails = batch.flatMap(({ mail }) => (mail ? { ...mail, position: ++position } : []));
      const skipped = batch.flatMap((step) => step.skipped ?? []);
      if (mails.length + skipped.length > 0)
        yield { mails, skipped, position, state: (stored = formatState(state)) };
    }
    if (current) state.current = current.name;
    if (formatState(state) !== stored) yield { mails: [], skipped: [], position, state: formatState(state) };
    if (this.failure) throw this.failure;
  }

  /** A volume is due if the index shows a change, or if it took new mail at the last sync and no longer does. */
  private updated({ name, file, label }: Volume, current: Volume | undefined): VolumeState {
    const known = this.state.volumes.get(name);
    if (!known) return { file, label, count: 0, digest: '', isDue: true, dueAt: this.now };
    const isClosed = name === this.state.current && name !== current?.name;
    const hasChanged = label !== known.label || file !== known.file;
    return { ...known, file, label, isDue: !!known.isDue || isClosed || hasChanged };
  }

  private markRechecks(): void {
    const { state, now } = this;
    const overdue = [...state.volumes]
      .filter(([, { dueAt = 0 }]) => now - dueAt >= RECHECK_MS)
      .sort(([, a], [, b]) => (a.dueAt ?? 0) - (b.dueAt ?? 0));
    for (const [name, known] of overdue.slice(0, MAX_RECHECKS))
      state.volumes.set(name, { ...known, isDue: true, dueAt: now });
  }

  private async *steps(
    volumes: Volume[],
    current: Volume | undefined,
    previous: Volume | undefined,
    isRedirected: boolean,
  ): AsyncGenerator<Step & { name: string; size: number }> {
    const { site, state, settleMs, now } = this;
    // Late mail mostly lands in the previous volume. It is asked for where that is cheap, as an idle sync's third request.
    const { etag, lastModified } = state.volumes.get(previous?.name ?? '')?.read?.validators ?? {};
    const isText = (volume?: Volume) => state.volumes.get(volume?.name ?? '')?.read?.file.endsWith('.txt');
    const asksPrevious = !!(etag ?? lastModified) && !isRedirected && isText(current) && isText(previous);
    const due = volumes.flatMap((volume) => {
      const known = state.volumes.get(volume.name);
      const isPolled = volume === current || (volume === previous && asksPrevious);
      return known && (isPolled || known.isDue || isRetryDue(known, now)) ? { volume, known } : [];
    });
    // Broken volumes go last and take turns, so that they keep no other mail out.
    const rank = ({ volume, known }: (typeof due)[number]) =>
      volume === current ? 0 : (known.failed?.syncs ?? 0);
    due.sort((a, b) => rank(a) - rank(b));

    const spool = await Spool.create();
    let outages = 0;
    try {
      for (let { volume, known } of due) {
        const { name } = volume;
        const isCurrent = volume === current;
        const isWatched = isCurrent || volume === previous;
        const prefersText = isWatched || state.current !== undefined;
        const job = {
          site,
          spool,
          volume,
          known,
          prefersText,
          isWatched,
          isCurrent,
          charset: state.charset ?? '',
          since: state.since,
          settleMs,
          now,
        };
        try {
          for await (const step of readVolume(job)) {
            known = step.known;
            yield { ...step, name, size: step.mail?.size ?? 0 };
          }
          outages = 0;
        } catch (error) {
          site.signal.throwIfAborted();
          const endsSync =
            error instanceof RetryLater || (!(error instanceof Refusal) && ++outages >= MAX_OUTAGES);
          if (endsSync || isCurrent) this.failure = error;
          const failed = { syncs: (known.failed?.syncs ?? 0) + 1, since: known.failed?.since ?? now };
          const problem = {
            origin: site.urlOf(volume.file).href,
            skipped: asError(error).message,
            failed: true,
          };
          const skipped = this.failure === error ? [] : [problem];
          yield { name, size: 0, known: { ...known, isDue: true, failed }, skipped };
          if (endsSync) return;
        }
      }
    } finally {
      await spool.close();
    }
  }
}
