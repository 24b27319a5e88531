import { execFileSync, spawnSync } from 'node:child_process';

/** The programs that tests run, and the Debian package of each. */
const PACKAGES = {
  '/usr/lib/dovecot/imap': 'dovecot-imapd',
  'redis-server': 'redis-server',
  pg_createcluster: 'postgresql',
  openssl: 'openssl',
  git: 'git',
  '/usr/lib/git-core/git-send-email': 'git-email',
  chromium: 'chromium',
  b4: 'b4',
  'git-pw': 'git-pw',
  lei: 'lei',
  curl: 'curl',
};

const succeeds = (command, ...args) => spawnSync(command, args, { stdio: 'ignore' }).status === 0;
const isInstalled = (program) => succeeds('sh', '-c', 'command -v "$0"', program);

export default function installPrograms() {
  const missing = Object.entries(PACKAGES).flatMap(([program, name]) => (isInstalled(program) ? [] : [name]));
  if (missing.length === 0) return;
  const isRoot = process.getuid() === 0;
  if (!isInstalled('apt-get') || !(isRoot || succeeds('sudo', '-n', 'true'))) {
    throw new Error(`The tests need these Debian packages, and cannot install them: ${missing.join(' ')}`);
  }
  const [command, ...prefix] = [...(isRoot ? [] : ['sudo', '-n']), 'env', 'DEBIAN_FRONTEND=noninteractive'];
  const apt = (...args) =>
    execFileSync(command, [...prefix, 'apt-get', '-qq', ...args], { stdio: ['ignore', 'ignore', 'inherit'] });
  process.stderr.write(`\nInstalling for the tests: ${missing.join(' ')}\n`);
  apt('update');
  apt('install', '-y', '--no-install-recommends', ...missing);
}
