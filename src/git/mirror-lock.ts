// This is no lease of the archive's. It guards a folder, which other machines lack and other archives may share.
import { mkdir, readFile, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const RENEWAL_MS = 5000;
/** A holder on another host cannot be asked whether it lives, so its lock expires when it misses many renewals. */
const EXPIRY_MS = 60_000;
const RETRY_MS = 100;

function hasCode(error: unknown, code: string): boolean {
  return typeof error === 'object' && error !== null && 'code' in error && error.code === code;
}

async function isAbandoned(file: string): Promise<boolean> {
  try {
    if (Date.now() - (await stat(file)).mtimeMs > EXPIRY_MS) return true;
    const [host, pid] = (await readFile(file, 'utf8')).split(' ');
    if (host === hostname()) process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return hasCode(error, 'ESRCH');
  }
}

async function tryLock(file: string): Promise<boolean> {
  await mkdir(dirname(file), { recursive: true });
  if (await isAbandoned(file)) await rm(file, { force: true });
  try {
    await writeFile(file, `${hostname()} ${process.pid}`, { flag: 'wx' });
    return true;
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw error;
    return false;
  }
}

/** Runs work while no other process changes the mirror in this folder. */
export async function withMirrorLock(
  folder: string,
  { signal, skipsIfBusy }: { signal?: AbortSignal; skipsIfBusy?: boolean },
  work: () => Promise<void>,
): Promise<void> {
  const file = `${folder}.lock`;
  while (!(await tryLock(file))) {
    if (skipsIfBusy) return;
    await sleep(RETRY_MS, undefined, { signal });
  }
  const renew = () => void utimes(file, new Date(), new Date()).catch(() => undefined);
  const renewal = setInterval(renew, RENEWAL_MS);
  try {
    await work();
  } finally {
    clearInterval(renewal);
    await rm(file, { force: true });
  }
}
