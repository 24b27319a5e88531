import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Has the real patatt make a key for an address, in a home of its own below `folder`. */
export function createSigner(folder, address) {
  mkdirSync(folder, { recursive: true });
  const home = mkdtempSync(join(folder, 'signer-'));
  writeFileSync(join(home, '.gitconfig'), `[user]\nemail = ${address}\n[patatt]\nsigningkey = ed25519:own\n`);
  const env = { PATH: process.env.PATH, HOME: home, XDG_DATA_HOME: home, GIT_CONFIG_NOSYSTEM: '1' };
  const patatt = (args, input = '') => execFileSync('patatt', args, { cwd: home, env, input, stdio: 'pipe' });
  patatt(['genkey', '-n', 'own']);
  return {
    key: readFileSync(join(home, 'patatt/public/own.pub'), 'utf8').trim(),
    /** Takes a string or a Buffer, and returns a Buffer. */
    sign: (raw) => patatt(['sign'], raw),
  };
}
