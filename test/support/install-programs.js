import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';

/** The programs and files that tests need, and the Debian package of each. */
const PACKAGES = {
  '/usr/lib/dovecot/imap': 'dovecot-imapd',
  'redis-server': 'redis-server',
  pg_createcluster: 'postgresql',
  openssl: 'openssl',
  git: 'git',
  '/usr/lib/git-core/git-send-email': 'git-email',
  '/usr/share/perl5/Mail/Address.pm': 'libmailtools-perl',
  chromium: 'chromium',
  b4: 'b4',
  patatt: 'patatt',
  'git-pw': 'git-pw',
  lei: 'lei',
  curl: 'curl',
  dkimsign: 'python3-dkim',
  '/usr/sbin/dnsmasq': 'dnsmasq-base',
  '/usr/sbin/nginx': 'nginx-light',
  '/usr/lib/python3/dist-packages/hyperkitty': 'python3-django-hyperkitty',
  'public-inbox-httpd': 'public-inbox',
  '/usr/lib/postfix/sbin/master': 'postfix',
  '/usr/lib/python3/dist-packages/mailman_hyperkitty': 'python3-mailman-hyperkitty',
};
/** Debian starts these when it installs them. The tests start servers of their own. */
const SERVICES = ['dovecot', 'mailman3', 'nginx', 'postfix', 'postgresql', 'redis-server'];

const succeeds = (command, ...args) => spawnSync(command, args, { stdio: 'ignore' }).status === 0;
const isInstalled = (program) =>
  program.startsWith('/') ? existsSync(program) : succeeds('sh', '-c', 'command -v "$0"', program);
const hasService = (name) => existsSync('/run/systemd/system') && succeeds('systemctl', 'cat', name);

export default function installPrograms() {
  const missing = Object.entries(PACKAGES).flatMap(([program, name]) => (isInstalled(program) ? [] : [name]));
  if (missing.length === 0) return;
  const isRoot = process.getuid() === 0;
  if (!isInstalled('apt-get') || !(isRoot || succeeds('sudo', '-n', 'true'))) {
    throw new Error(`The tests need these Debian packages, and cannot install them: ${missing.join(' ')}`);
  }
  const [command, ...prefix] = [...(isRoot ? [] : ['sudo', '-n']), 'env', 'DEBIAN_FRONTEND=noninteractive'];
  const asRoot = (...args) =>
    execFileSync(command, [...prefix, ...args], { stdio: ['ignore', 'ignore', 'inherit'] });
  const servicesBefore = SERVICES.filter(hasService);
  process.stderr.write(`\nInstalling for the tests: ${missing.join(' ')}\n`);
  asRoot('apt-get', '-qq', 'update');
  asRoot('apt-get', '-qq', 'install', '-y', '--no-install-recommends', ...missing);
  const added = SERVICES.filter((name) => hasService(name) && !servicesBefore.includes(name));
  if (added.length > 0) asRoot('systemctl', 'disable', '--now', ...added);
}
