// Writes an epoch in public-inbox's format v2. A commit's id follows from the mails and dates up to it, and nothing else.
import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Repository } from '../repository.ts';
import { writeBareRepository } from '../temporary.ts';

export const EPOCH_BRANCH = 'refs/heads/master';

export interface EpochCommit {
  file: 'm' | 'd';
  /** Empty for a purged mail, as public-inbox leaves it. */
  content: Buffer;
  date: number;
  stamp: number;
}

/** What a repository holds. */
export interface EpochState {
  tip: string;
  length: number;
  /** The date of its last commit. */
  date: number;
  /** The sum of its commits' stamps. */
  stamps: number;
  written: number;
}

/** A repository lacks this file while it is being written, so one that a killed process left is made anew. */
const STATE_FILE = 'state.json';
const SETTINGS = ['core.fsync=committed', 'pack.threads=1', 'pack.windowMemory=64m'].flatMap((each) => [
  '-c',
  each,
]);

/** No text of a mail goes into its commit, which outlives a purge. */
function toCommand({ file, content, date }: EpochCommit, parent: string | undefined): Buffer {
  const lines = [
    `commit ${EPOCH_BRANCH}`,
    'mark :1',
    `committer archive <> ${Math.floor(date / 1000)} +0000`,
    `data 2\n${file}`,
    ...(parent ? [`from ${parent}`] : []),
    'deleteall',
    `M 100644 inline ${file}`,
    `data ${content.length}\n`,
  ];
  return Buffer.concat([Buffer.from(lines.join('\n')), content, Buffer.from('\n')]);
}

export class EpochRepository {
  readonly objects: string;
  private readonly stateFile: string;

  constructor(readonly folder: string) {
    this.objects = join(folder, 'objects');
    this.stateFile = join(folder, STATE_FILE);
  }

  readState(): Promise<EpochState | undefined> {
    return readFile(this.stateFile, 'utf8')
      .then((text) => JSON.parse(text) as EpochState)
      .catch(() => undefined);
  }

  delete(): Promise<void> {
    return rm(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }

  /** Adds at least one commit. `from` is its present state, or undefined if it does not exist. */
  async append(from: EpochState | undefined, commits: AsyncIterable<EpochCommit>): Promise<void> {
    if (from) await rm(this.stateFile);
    else await writeBareRepository(this.folder, 'sha1');
    const state = { length: 0, date: 0, stamps: 0, ...from };
    let failure: unknown;
    async function* commands() {
      try {
        for await (const commit of commits) {
          yield toCommand(commit, state.length === from?.length ? from.tip : undefined);
          state.length++;
          state.date = commit.date;
          state.stamps += commit.stamp;
        }
        yield 'get-mark :1\ndone\n';
      } catch (error) {
        // git fails for want of "done".
        failure = error;
      }
    }
    const repository = new Repository(this.folder);
    const tip = await repository
      .run([...SETTINGS, 'fast-import', '--quiet', '--done'], { input: commands() })
      .catch((error: unknown) => Promise.reject(failure ?? error));
    const written: EpochState = { ...state, tip: tip.toString().trim(), written: Date.now() };
    await writeFile(`${this.stateFile}.new`, JSON.stringify(written));
    await rename(`${this.stateFile}.new`, this.stateFile);
  }

  /** Packs the loose objects that single mails leave, once there are many. */
  async tidy(): Promise<void> {
    await new Repository(this.folder).run([...SETTINGS, 'gc', '--auto', '--quiet']);
  }
}
