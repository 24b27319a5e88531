// One sync of a list in HyperKitty: the months that are due, and then the recent days.
import { hash } from 'node:crypto';
import { asError } from 'catch-unknown';
import { inBatches } from '../batches.ts';
import type { IncomingMail, SkippedInput } from '../incoming.ts';
import { isBefore } from '../is-before.ts';
import type { SourceBatch } from '../source.ts';
import { Refusal, RetryLater, type WebClient } from '../web/client.ts';
import { WrongContent } from '../web/errors.ts';
import { MAX_OUTAGES } from '../web/mbox-download.ts';
import { Spool } from '../web/spool.ts';
import { exportUrl, fetchExport, type Span } from './export.ts';
import { readListPage } from './list-page.ts';
import { dueMonths, isWatched, recentSpan, retryTime, type ListState, type Month } from './schedule.ts';

/** These are 72 bits, so a sender cannot write a mail that passes for another. */
const KEY_LENGTH = 12;

interface Job {
  list: URL;
  web: WebClient;
  signal: AbortSignal;
  since: number | null;
  now: number;
}

/** A step's `note` changes the state, once all mail before it is in a batch. */
interface Step {
  size: number;
  mail?: IncomingMail;
  skipped?: SkippedInput;
  note?(): void;
}

const keyOf = (data: Buffer | string) => hash('sha256', data, 'base64url').slice(0, KEY_LENGTH);

export class Sync {
  /** The keys of the mail that is known to have been given. */
  private readonly given: Set<string>;
  /** What ends the sync, once the mail that could be read is stored. */
  private failure: unknown;

  constructor(
    private readonly job: Job,
    private readonly state: ListState,
  ) {
    this.given = new Set([...state.recent, ...Object.values(state.months).flatMap(({ keys }) => keys ?? [])]);
  }

  async *batchesAfter(position: number): AsyncGenerator<SourceBatch> {
    let stored = JSON.stringify(this.state);
    this.state.first ??= await this.readFirstMonth();
    for await (const batch of inBatches(this.steps())) {
      for (const step of batch) step.note?.();
      const mails = batch.flatMap(({ mail }) => (mail ? { ...mail, position: ++position } : []));
      const skipped = batch.flatMap((step) => step.skipped ?? []);
      const state = JSON.stringify(this.state);
      if (mails.length + skipped.length > 0 || state !== stored)
        yield { mails, skipped, position, state: (stored = state) };
    }
    if (this.failure) throw this.failure;
  }

  private async readFirstMonth(): Promise<number> {
    const { list, web, signal, now } = this.job;
    const { body, url } = await web.get(list, { signal });
    const page = readListPage(body.toString());
    if (!page) throw new WrongContent("a list's page in HyperKitty", url, body);
    return page.first ?? now;
  }

  private async *steps(): AsyncGenerator<Step> {
    const { job, state } = this;
    const spool = await Spool.create();
    try {
      yield* this.readMonths(spool);
      const { keys } = yield* this.read(recentSpan(job.now), spool);
      yield { size: 0, note: () => (state.recent = keys) };
    } catch (error) {
      job.signal.throwIfAborted();
      this.failure = error;
    } finally {
      await spool.close();
    }
  }

  private async *readMonths(spool: Spool): AsyncGenerator<Step> {
    const { job, state } = this;
    let outages = 0;
    for (const month of dueMonths(state, job.since, job.now)) {
      const known = state.months[month.id];
      if (known?.failed && known.failed.retryAt > job.now) {
        yield this.failedStep(month, known.failed.reason);
        continue;
      }
      try {
        const { keys, digest } = yield* this.read(month, spool, known?.digest);
        const read = { readAt: job.now, digest, keys: isWatched(month, job.now) ? keys : undefined };
        yield { size: 0, note: () => (state.months[month.id] = read) };
        outages = 0;
      } catch (error) {
        if (job.signal.aborted || error instanceof RetryLater) throw error;
        const tries = (known?.failed?.tries ?? 0) + 1;
        const failed = { reason: asError(error).message, tries, retryAt: retryTime(tries, job.now) };
        const note = () => (state.months[month.id] = { ...known, failed });
        yield { ...this.failedStep(month, failed.reason), note };
        // A refusal is for the whole list. A month that is known to fail says nothing of the site.
        if (!known?.failed && (error instanceof Refusal ? error.status === 403 : ++outages >= MAX_OUTAGES))
          throw error;
      }
    }
  }

  private failedStep(month: Month, reason: string): Step {
    const origin = exportUrl(this.job.list, month).href;
    return { size: 0, skipped: { origin, skipped: reason, failed: true } };
  }

  /** An old month that has changed is given whole. The archive knows the mail that it has. */
  private async *read(span: Span, spool: Spool, knownDigest?: string) {
    const { list, web, signal, since } = this.job;
    const mails = await fetchExport(web, exportUrl(list, span), spool, signal);
    const keys: string[] = [];
    for await (const { raw } of mails()) keys.push(keyOf(raw));
    const digest = keyOf(keys.toSorted().join());
    if (digest === knownDigest) return { keys, digest };
    let at = 0;
    for await (const mail of mails()) {
      const key = keys[at++] ?? '';
      if (this.given.has(key) || (since !== null && isBefore(mail.raw, since))) continue;
      this.given.add(key);
      yield { size: mail.size, mail };
    }
    return { keys, digest };
  }
}
