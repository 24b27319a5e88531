// A plain epoch is one that a git host or a static web server offers on its own, with no manifest.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { holdsMail } from './epoch.ts';
import { fetchEpoch } from './fetch-epoch.ts';

/** Tells an epoch from a repository of code by its newest commits. A static server cannot give only those. */
export async function remoteHoldsMail(url: string): Promise<boolean> {
  const epoch = { name: url, gitDir: await mkdtemp(join(tmpdir(), 'patchtrail-')) };
  try {
    await fetchEpoch(epoch, { onlyTips: true });
    return await holdsMail(epoch);
  } finally {
    await rm(epoch.gitDir, { recursive: true, force: true });
  }
}
