import { existsSync, statSync } from 'node:fs';
import { extname, join, resolve } from 'node:path';
import { BadInput } from '../archive/errors.ts';
import { ARCHIVE_FILE } from '../settings/settings.ts';

/** The SQLite file that a typed path names. A folder stands for the archive in it, as in PATCHTRAIL_DATA. */
export function archiveFile(path: string): string {
  if (path === '-')
    throw new BadInput('expected a file or a folder, got "-"; an archive cannot go through a pipe');
  const isFolder = existsSync(path)
    ? statSync(path).isDirectory()
    : path.endsWith('/') || extname(path) === '';
  return resolve(isFolder ? join(path, ARCHIVE_FILE) : path);
}
