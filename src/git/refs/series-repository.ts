// Our repository beside a linked one, whose objects it borrows. What a series adds to its base is one pack, named
// after the series' last commit. So it needs no lock and no repacking, and deleting a pack forgets a series at once.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { copyFile, mkdir, readdir, rename, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { asError } from 'catch-unknown';
import type { Scratch } from '../apply.ts';
import { GitError } from '../process.ts';
import { Repository } from '../repository.ts';
import { writeBareRepository } from '../temporary.ts';

const INDEX = /^([0-9a-f]+)-[0-9a-f]+\.idx$/;
/** A file without an index belongs to a pack that is being written, or was left by a process that was killed. */
const MAX_WRITING_MS = 3_600_000;

export const UNWRITABLE = ['EACCES', 'EPERM', 'EROFS', 'ENOTDIR'];

export class SeriesRepository {
  private readonly packs: string;

  constructor(readonly folder: string) {
    this.packs = join(folder, 'objects/pack');
  }

  open(): Repository {
    return new Repository(this.folder);
  }

  private listFiles(): Promise<string[]> {
    return readdir(this.packs).catch(() => []);
  }

  /** The last commit of each series that it has, with the name of its pack's index. */
  async listHeads(): Promise<Map<string, string>> {
    const found = (await this.listFiles()).map((name) => INDEX.exec(name));
    return new Map(found.flatMap((match) => (match?.[1] ? [[match[1], match[0]]] : [])));
  }

  /** Tells whether it has a series, and notes that this was asked for. */
  async use(head: string): Promise<boolean> {
    const index = (await this.listHeads()).get(head);
    if (index) await utimes(join(this.packs, index), new Date(), new Date()).catch(() => undefined);
    return index !== undefined;
  }

  /** A reader must never see half a file. */
  private async put(name: string, write: (draft: string) => Promise<void>): Promise<void> {
    const draft = join(this.packs, `draft-${randomUUID()}`);
    await write(draft);
    await rename(draft, join(this.folder, name));
  }

  /** Returns false if the folder cannot be written to. */
  async save(scratch: Scratch, base: string, head: string): Promise<boolean> {
    if (await this.use(head)) return true;
    const input = [`${head}\n^${base}\n`];
    const id = (
      await scratch.git(['pack-objects', '--revs', '--quiet', '--threads=1', head], { input })
    ).trim();
    try {
      await mkdir(this.packs, { recursive: true });
      if (!existsSync(join(this.folder, 'config')))
        await writeBareRepository(this.folder, scratch.linked.format);
      await this.put('objects/info/alternates', (draft) => writeFile(draft, `${scratch.linked.objects}\n`));
      // git sees a pack once its index is there.
      for (const name of [`${head}-${id}.pack`, `${head}-${id}.idx`])
        await this.put(`objects/pack/${name}`, (draft) =>
          copyFile(join(scratch.repository.path, name), draft),
        );
      return true;
    } catch (error) {
      if (UNWRITABLE.includes((error as NodeJS.ErrnoException).code ?? '')) return false;
      throw new GitError(`cannot keep the commits of a series: ${asError(error).message}`);
    }
  }

  /** `choose` gets the last commit of each series with the time when it was last asked for, and names those to keep. */
  async keepOnly(choose: (used: Map<string, number>) => Promise<Set<string>>): Promise<void> {
    const files = await this.listFiles();
    const timeOf = async (name: string) =>
      (await stat(join(this.packs, name)).catch(() => null))?.mtimeMs ?? 0;
    const used = new Map<string, number>();
    for (const [head, index] of await this.listHeads()) used.set(head, await timeOf(index));
    const kept = await choose(used);
    // Sorting puts each index before its pack.
    for (const name of files.sort()) {
      const [head = ''] = name.split('-');
      const isOver = used.has(head) ? !kept.has(head) : Date.now() - (await timeOf(name)) > MAX_WRITING_MS;
      if (isOver) await rm(join(this.packs, name), { force: true });
    }
  }
}
