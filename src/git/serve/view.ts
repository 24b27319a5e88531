// A repository for one request. It has the refs that it is given and no settings, hooks or objects of its own.
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Repository, type ObjectStore } from '../repository.ts';
import { withTemporaryFolder, writeBareRepository } from '../temporary.ts';
import { toPacketLine } from './request.ts';

export interface UploadOptions {
  /** The version of git's protocol that the client asked for. */
  version: 0 | 2;
  signal: AbortSignal;
}

/** Anyone may ask, so one request takes one processor and little memory. */
const SETTINGS = ['pack.threads=1', 'pack.windowMemory=64m', 'core.packedGitLimit=256m'].flatMap((each) => [
  '-c',
  each,
]);

export class View {
  private readonly repository: Repository;

  constructor(
    private readonly folder: string,
    private readonly options: UploadOptions,
  ) {
    this.repository = new Repository(folder);
  }

  /** HEAD is the first ref, if that is a branch. */
  async setRefs(refs: Map<string, string>): Promise<void> {
    await writeFile(
      join(this.folder, 'packed-refs'),
      [...refs].map(([name, id]) => `${id} ${name}\n`).join(''),
    );
    const [first] = refs.keys();
    if (first?.startsWith('refs/heads/')) await writeFile(join(this.folder, 'HEAD'), `ref: ${first}\n`);
  }

  private async lines(args: string[], input: string[]): Promise<string[]> {
    const options = { input: [input.map((line) => `${line}\n`).join('')], signal: this.options.signal };
    return (await this.repository.run(args, options)).toString().split('\n');
  }

  /** Those of these objects that are commits in the history of a tip. git itself would send any object that it has. */
  async filterReachable(ids: string[], tips: string[]): Promise<string[]> {
    const others = ids.filter((id) => !tips.includes(id));
    const found = others.length > 0 ? await this.lines(['cat-file', '--batch-check'], others) : [];
    const commits = found.flatMap((line) => /^(\w+) commit /.exec(line)?.[1] ?? []);
    const range = [...commits, ...tips.map((tip) => `^${tip}`)];
    const outside = new Set(commits.length > 0 ? await this.lines(['rev-list', '--stdin'], range) : []);
    return [...ids.filter((id) => tips.includes(id)), ...commits.filter((id) => !outside.has(id))];
  }

  /** Without a request, it gives what a client asks for first: the refs or, in version 2, what git can do. */
  async *upload(request?: Buffer): AsyncGenerator<Buffer> {
    const { version, signal } = this.options;
    if (!request && version === 0) yield Buffer.from(`${toPacketLine('# service=git-upload-pack\n')}0000`);
    const args = [
      ...SETTINGS,
      'upload-pack',
      '--stateless-rpc',
      ...(request ? [] : ['--advertise-refs']),
      '.',
    ];
    const env = { GIT_PROTOCOL: `version=${version}` };
    yield* this.repository.stream(args, { input: request ? [request] : [], env, signal });
  }
}

/** All stores must have one object format. */
export function withView<Result>(
  stores: ObjectStore[],
  options: UploadOptions,
  work: (view: View) => Promise<Result>,
): Promise<Result> {
  return withTemporaryFolder(async (folder) => {
    await writeBareRepository(folder, stores[0]?.format ?? 'sha1');
    await writeFile(
      join(folder, 'objects/info/alternates'),
      stores.map(({ objects }) => `${objects}\n`).join(''),
    );
    const ends = await Promise.all(
      stores.map(({ objects }) => readFile(join(objects, '../shallow'), 'utf8').catch(() => '')),
    );
    if (ends.some(Boolean)) await writeFile(join(folder, 'shallow'), ends.join(''));
    return work(new View(folder, options));
  });
}
