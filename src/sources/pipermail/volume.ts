// Reads what is new in one volume.
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { splitMbox } from '../files/mbox.ts';
import type { IncomingMail, SkippedInput } from '../incoming.ts';
import { isBefore } from '../is-before.ts';
import { WrongContent } from '../web/errors.ts';
import { restoreAttachments } from './attachments.ts';
import { labelled } from './charset.ts';
import type { Volume } from './index-page.ts';
import { FRESH_MS, isMissing, type Download, type Site } from './site.ts';
import type { Spool } from '../web/spool.ts';
import type { VolumeState } from './state.ts';

/** A file that has not changed for this long is not being written, however it ends. */
const SETTLED_MS = 10 * 60_000;
/** For this long an attachment's outage holds back its mail. After that the mail is stored without it. */
const MAX_HOLD_MS = 15 * 60_000;
/** A lacking attachment is asked for at the next sync, and then after pauses that grow by this: 60 hours in all. */
const LACKING_PAUSE_MS = 6 * 3_600_000;
const MAX_LACKING_TRIES = 5;

export interface VolumeJob {
  site: Site;
  spool: Spool;
  volume: Volume;
  known: VolumeState;
  /** The .txt.gz is made once a night, so a volume that may have got mail lately is read from its .txt. */
  prefersText: boolean;
  /** Whether every sync asks for it. */
  isWatched: boolean;
  isCurrent: boolean;
  charset: string;
  since: number | null;
  settleMs: number;
  now: number;
}

/** What is known of a volume once this step's mail is stored. */
export interface Step {
  known: VolumeState;
  mail?: IncomingMail;
  skipped?: SkippedInput[];
}

export function isRetryDue({ lacking }: VolumeState, now: number): boolean {
  return lacking !== undefined && lacking.retryAt <= now;
}

async function download({ site, spool, volume, known, prefersText, now }: VolumeJob): Promise<Download> {
  const needsContent = isRetryDue(known, now);
  const get = (file: string) =>
    site.download(
      file,
      known.read?.file === file && !needsContent ? known.read.validators : undefined,
      spool,
    );
  const text = `${volume.name}.txt`;
  if (!prefersText || volume.file === text) return get(volume.file);
  try {
    return await get(text);
  } catch (error) {
    // Some sites answer with a page for any file that they lack.
    if (!isMissing(error) && !(error instanceof WrongContent && known.read?.file !== text)) throw error;
    return get(volume.file);
  }
}

/** Pipermail appends each mail in one go, and nearly always with a blank line after it. */
async function isLastMailWhole(job: VolumeJob, file: Download): Promise<boolean> {
  const { site, spool, known, isCurrent, isWatched, settleMs, now } = job;
  if (known.unfinished?.size === spool.size && now - known.unfinished.since >= SETTLED_MS) return true;
  const ending = (await spool.slice(spool.size - 3, 3)).toString('latin1');
  if (!/\n\r?\n$/.test(ending))
    return !isCurrent && (file.ageMs >= SETTLED_MS || (!isWatched && file.file.endsWith('.gz')));
  const mayBeWritten = Number.isNaN(file.ageMs) ? isWatched : file.ageMs <= FRESH_MS;
  if (file.file.endsWith('.gz') || !mayBeWritten) return true;
  // A mail has blank lines inside it too, so a file that has just changed gets a second look.
  await sleep(settleMs, null, { signal: site.signal });
  return site.isStill(file, spool);
}

function chain(digest: string, { raw }: IncomingMail): string {
  return createHash('sha1').update(digest).update(raw).digest('base64url');
}

/** Whether the file starts with the mails that were read before, and whether it has more. */
async function compare({ spool, known }: VolumeJob) {
  let [count, digest] = [0, ''];
  for await (const mail of splitMbox(spool.chunks(), '')) {
    if (count === known.count) return { isContinued: digest === known.digest, hasMore: true };
    [count, digest] = [count + 1, chain(digest, mail)];
  }
  return { isContinued: digest === known.digest, hasMore: false };
}

async function* withoutLast<T>(items: AsyncIterable<T>): AsyncGenerator<T> {
  let held: T | undefined;
  for await (const item of items) {
    if (held) yield held;
    held = item;
  }
}

function isTooOld({ raw }: IncomingMail, { since, volume }: VolumeJob): boolean {
  return since !== null && volume.start < since && isBefore(raw, since);
}

export async function* readVolume(job: VolumeJob): AsyncGenerator<Step> {
  const { site, spool, now } = job;
  let { known } = job;
  const file = await download(job);
  if (file.isUnchanged) return yield { known: { ...known, isDue: false, failed: undefined } };
  const url = site.urlOf(file.file);
  if (spool.size === 0 && !job.isCurrent) throw new WrongContent('an mbox', url, Buffer.alloc(0));

  const { isContinued, hasMore } = await compare(job);
  // A volume that was made anew is given again. The archive knows the mail that it has.
  if (!isContinued) known = { ...known, count: 0, digest: '', lacking: undefined };
  const isWhole = (isContinued && !hasMore) || (await isLastMailWhole(job, file));
  const retried = new Set(isRetryDue(known, now) ? known.lacking?.mails : []);
  const onOutage = now - (known.failed?.since ?? now) < MAX_HOLD_MS ? 'throw' : 'go on';
  const mails = splitMbox(spool.chunks(), url.href);
  const healed = new Set<number>();
  let number = 0;
  for await (const found of isWhole ? mails : withoutLast(mails)) {
    const isNew = ++number > known.count;
    if (isNew) known = { ...known, isDue: true, count: number, digest: chain(known.digest, found) };
    if (!(isNew || retried.has(number)) || isTooOld(found, job)) continue;
    const scrubbed = labelled(found, job.charset);
    const { mail, problems, isWorthRetrying } = await restoreAttachments(
      site,
      scrubbed,
      isNew ? onOutage : 'go on',
    );
    if (!isWorthRetrying) healed.add(number);
    else if (isNew)
      known = {
        ...known,
        lacking: { mails: [...(known.lacking?.mails ?? []), number], tries: 0, retryAt: now },
      };
    const skipped = problems.map((problem) => ({
      origin: mail.origin,
      skipped: `an attachment was left out: ${problem}`,
    }));
    yield { known, skipped, ...((isNew || mail !== scrubbed) && { mail }) };
  }

  if (known.lacking && retried.size > 0) {
    const tries = known.lacking.tries + 1;
    const left = tries < MAX_LACKING_TRIES ? known.lacking.mails.filter((each) => !healed.has(each)) : [];
    const lacking = { mails: left, tries, retryAt: now + tries * LACKING_PAUSE_MS };
    known = { ...known, lacking: left.length > 0 ? lacking : undefined };
  }
  const since = known.unfinished?.size === spool.size ? known.unfinished.since : now;
  yield {
    known: {
      ...known,
      isDue: !isWhole,
      failed: undefined,
      read: { file: file.file, validators: isWhole ? file.validators : undefined },
      unfinished: isWhole ? undefined : { size: spool.size, since },
    },
  };
}
