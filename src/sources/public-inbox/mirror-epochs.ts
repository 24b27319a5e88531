// Keeps the mirrors of an inbox's epochs up to date. A manifest can be ahead of git or behind it, so it only tells
// when git need not be asked.
import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { RemoteOptions } from '../../git/remote-process.ts';
import type { SkippedInput } from '../incoming.ts';
import { Refusal, type WebClient } from '../web/client.ts';
import { Busy } from '../web/errors.ts';
import { holdsMail, withoutMail, type Epoch } from './epoch.ts';
import { fetchEpoch } from './fetch-epoch.ts';
import { epochsOf, epochUrl, fetchManifest, type ListedEpoch } from './manifest.ts';
import type { InboxCursor } from './read-inbox.ts';
import { branchesOf, listRefs, newestCommitTime, type Refs } from './refs.ts';

/** In an epoch's mirror, this file holds the last `Comparison`. */
const COMPARISON_FILE = 'manifest-comparison.json';
/** A stale manifest can hold back new mail for this long. */
const TRUST_NEWEST_MS = 10 * 60_000;
/** An older epoch changes only by a purge. */
const TRUST_OLDER_MS = 24 * 3_600_000;
/** A site's servers catch up with each other well within this. */
const MAX_LAG_MS = 3_600_000;

export interface MirrorSettings extends Pick<RemoteOptions, 'progressed'> {
  client: WebClient;
  /** Null for a plain epoch. */
  manifestUrl: URL | null;
  folder: string;
  /** An epoch that ended before this time is not fetched. */
  since: number | null;
  now?: () => number;
}

interface Comparison {
  /** The manifest's fingerprint, if the mirror was found to be what it stands for. */
  confirmed?: string | undefined;
  at?: number;
  /** Some manifests count in another way, and say nothing about a lag. */
  wasEverConfirmed?: boolean;
  /** Since when the manifest has had a newer commit, while git has given nothing new. */
  behindSince?: number | undefined;
}

/** Without the file, git is simply asked. */
function readComparison({ gitDir }: Epoch): Promise<Comparison> {
  return readFile(join(gitDir, COMPARISON_FILE), 'utf8')
    .then((text) => JSON.parse(text) as Comparison)
    .catch(() => ({}));
}

function nullIfRefused(error: unknown): null {
  if (error instanceof Refusal) return null;
  throw error;
}

/** Some servers fail on a repository that does not exist. */
function nullIfAbsent(error: unknown): null {
  return error instanceof Error && error.cause instanceof Busy ? null : nullIfRefused(error);
}

/** One update of an inbox's mirrors. */
export class MirrorUpdate {
  /** Oldest first. */
  readonly epochs: Epoch[] = [];
  /** The epochs whose git lacks mail that the manifest has long announced. */
  readonly lagging: SkippedInput[] = [];

  constructor(
    private readonly url: string,
    private readonly settings: MirrorSettings,
    private readonly cursor: InboxCursor,
    private readonly signal?: AbortSignal,
  ) {}

  async run(): Promise<this> {
    const { url, signal, cursor } = this;
    const { client, manifestUrl, folder, since } = this.settings;
    if (!manifestUrl) {
      const epoch = { name: url, gitDir: join(folder, 'epoch.git') };
      await this.fetchUnlessSame(epoch, await listRefs(client, url, signal));
      await this.add(epoch);
      return this;
    }
    const listed = epochsOf(
      new URL(url),
      manifestUrl,
      (await fetchManifest(client, manifestUrl, signal)).epochs,
    );
    const newest = listed.at(-1);
    let hasAskedGit = true;
    for (const each of listed) {
      const epoch = this.epochAt(each.number);
      const isOlder = since !== null && each.modified !== null && each.modified < since;
      if (!cursor[epoch.name] && isOlder && each !== newest) continue;
      hasAskedGit = await this.updateListed(epoch, each, each === newest ? TRUST_NEWEST_MS : TRUST_OLDER_MS);
      await this.add(epoch);
    }
    if (newest?.number !== null) await this.updateUnlisted((newest?.number ?? -1) + 1, hasAskedGit);
    return this;
  }

  private epochAt(number: number | null): Epoch {
    const gitDir = join(this.settings.folder, `${number ?? 'v1'}.git`);
    return { name: epochUrl(new URL(this.url), number), gitDir };
  }

  private async add(epoch: Epoch): Promise<void> {
    // A manifest can list repositories of code too.
    if (!this.cursor[epoch.name] && !(await holdsMail(epoch))) throw new Error(withoutMail(epoch.name));
    this.epochs.push(epoch);
  }

  /** A fetch may reach another server than the request before it, so only the mirror shows what it brought. */
  private async fetchUnlessSame(epoch: Epoch, refs: Refs | null) {
    const before = await branchesOf(epoch);
    if (before === refs?.branches) return { isSame: true, hasChanged: false };
    await fetchEpoch(epoch, { signal: this.signal, progressed: this.settings.progressed });
    const after = await branchesOf(epoch);
    return { isSame: after === refs?.branches, hasChanged: after !== before };
  }

  /** Returns whether git was asked. */
  private async updateListed(
    epoch: Epoch,
    { fingerprint, modified }: ListedEpoch,
    trustMs: number,
  ): Promise<boolean> {
    const now = (this.settings.now ?? Date.now)();
    const last = await readComparison(epoch);
    const isTrusted = last.confirmed === fingerprint && Math.abs(now - (last.at ?? 0)) < trustMs;
    if (isTrusted && existsSync(join(epoch.gitDir, 'objects'))) return false;

    const refs = await listRefs(this.settings.client, epoch.name, this.signal).catch(nullIfRefused);
    const { isSame, hasChanged } = await this.fetchUnlessSame(epoch, refs);
    const confirmed = isSame && refs?.fingerprint === fingerprint ? fingerprint : undefined;
    const isBehind = !confirmed && last.wasEverConfirmed && (modified ?? 0) > (await newestCommitTime(epoch));
    const behindSince = isBehind ? (hasChanged ? now : (last.behindSince ?? now)) : undefined;
    if (behindSince !== undefined && now - behindSince > MAX_LAG_MS) {
      const skipped = `git has been behind the site's manifest since ${new Date(behindSince).toISOString()}, so mail may be missing`;
      this.lagging.push({ origin: epoch.name, skipped, failed: true });
    }
    const next: Comparison = {
      confirmed,
      at: now,
      wasEverConfirmed: !!confirmed || !!last.wasEverConfirmed,
      behindSince,
    };
    await writeFile(join(epoch.gitDir, COMPARISON_FILE), JSON.stringify(next));
    return true;
  }

  /** Reads on in the epochs that a stale manifest lacks, and may look for one more. */
  private async updateUnlisted(first: number, looksForNew: boolean): Promise<void> {
    for (let number = first; ; number++) {
      const epoch = this.epochAt(number);
      const isKnown = !!this.cursor[epoch.name];
      if (!isKnown && !looksForNew) return;
      const refs = await listRefs(this.settings.client, epoch.name, this.signal).catch(
        isKnown ? nullIfRefused : nullIfAbsent,
      );
      if (!refs) return;
      await this.fetchUnlessSame(epoch, refs);
      await this.add(epoch);
      if (!isKnown) return;
    }
  }
}
