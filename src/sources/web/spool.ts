import { randomUUID } from 'node:crypto';
import { open, unlink, type FileHandle } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Chunks } from '../chunks.ts';

const CHUNK_BYTES = 1024 * 1024;

/** Holds a download on disk, so that it is known to be whole before any of it is used. */
export class Spool {
  size = 0;

  private constructor(private readonly file: FileHandle) {}

  static async create(): Promise<Spool> {
    const path = join(tmpdir(), `patchtrail-${randomUUID()}`);
    const file = await open(path, 'ax+', 0o600);
    // A file without a name goes away even if the process is killed.
    await unlink(path);
    return new Spool(file);
  }

  /** Replaces the content. */
  async fill(chunks: Chunks): Promise<void> {
    await this.file.truncate((this.size = 0));
    for await (const chunk of chunks) {
      await this.file.appendFile(chunk);
      this.size += chunk.length;
    }
  }

  async slice(start: number, length: number): Promise<Buffer> {
    const wanted = Buffer.allocUnsafe(Math.min(length, this.size));
    const { bytesRead } = await this.file.read(wanted, 0, wanted.length, Math.max(0, start));
    return wanted.subarray(0, bytesRead);
  }

  async *chunks(): Chunks {
    for (let at = 0; at < this.size; at += CHUNK_BYTES) yield await this.slice(at, CHUNK_BYTES);
  }

  close(): Promise<void> {
    return this.file.close();
  }
}
