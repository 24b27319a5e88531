import { createReadStream, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SourceEntry } from '../batches.ts';
import type { Chunks } from '../chunks.ts';
import { incomingMail } from '../incoming.ts';
import { collectMail, readMailFile } from './mail-file.ts';

const CHUNK_BYTES = 1024 * 1024;
const TEXT_FILE = /\.txt(?:\.gz)?$/;

export interface Input {
  name: string;
  /** Its share of the work, in bytes. */
  weight: number;
  read(advance: (bytes: number) => void): AsyncIterable<SourceEntry> | Iterable<SourceEntry>;
}

export function skipped(name: string, reason: string, failed = false): Input {
  return { name, weight: 0, read: () => [{ origin: name, skipped: reason, failed }] };
}

/** Such a file may be a pipermail volume with its index beside it. */
async function* readTextFile(chunks: Chunks, path: string): AsyncGenerator<SourceEntry> {
  // Other imports need not load an HTML parser.
  const { charsetOfFile, labelled } = await import('../pipermail/charset.ts');
  const charset = await charsetOfFile(path);
  for await (const found of readMailFile(chunks, path))
    yield 'raw' in found ? labelled(found, charset) : found;
}

export function fileInput(path: string, size: number, isInMaildirPart: boolean): Input {
  const inMaildir = isInMaildirPart && !path.endsWith('.gz');
  if (inMaildir && size > 0 && size < CHUNK_BYTES) {
    return {
      name: path,
      weight: size,
      read(advance) {
        const raw = readFileSync(path);
        advance(size);
        return [incomingMail(raw, raw.length, path)];
      },
    };
  }
  return {
    name: path,
    weight: size,
    async *read(advance) {
      // A stream for each small file would cost more than parsing it. A pipe has size 0.
      const source =
        size > 0 && size < CHUNK_BYTES
          ? [readFileSync(path)]
          : createReadStream(path, { highWaterMark: CHUNK_BYTES });
      async function* chunks(): AsyncGenerator<Buffer> {
        for await (const chunk of source as AsyncIterable<Buffer>) {
          advance(chunk.length);
          yield chunk;
        }
      }
      if (inMaildir && size > 0) yield await collectMail(chunks(), path);
      else if (TEXT_FILE.test(path)) yield* readTextFile(chunks(), path);
      else yield* readMailFile(chunks(), path);
    },
  };
}

/** Files that follow each other in one folder. A Maildir can have millions, so only their names and sizes are kept. */
export class FileRun {
  weight = 0;
  private readonly names: string[] = [];
  private readonly sizes: number[] = [];

  constructor(
    private readonly folder: string,
    private readonly isInMaildirPart: boolean,
  ) {}

  add(name: string, size: number): void {
    this.names.push(name);
    this.sizes.push(size);
    this.weight += size;
  }

  *inputs(): Generator<Input> {
    for (const [at, name] of this.names.entries())
      yield fileInput(join(this.folder, name), this.sizes[at] ?? 0, this.isInMaildirPart);
  }
}
