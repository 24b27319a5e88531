import { execFileSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { dkimSign } from 'mailauth/lib/dkim/sign.js';
import { freePort, startServer } from './processes.ts';

const SELECTOR = 'mail';

/**
 * A real DNS server on loopback, which asks no other and has one DKIM key for each of these domains.
 * `address` is the value for PATCHTRAIL_DNS.
 */
export async function startDns(domains = ['example.org']) {
  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 1024 });
  const folder = mkdtempSync(join(tmpdir(), 'patchtrail-test-'));
  const [keyFile, pem] = [join(folder, 'key.pem'), privateKey.export({ type: 'pkcs1', format: 'pem' })];
  writeFileSync(keyFile, pem);
  const record = `v=DKIM1; k=rsa; p=${publicKey.export({ type: 'spki', format: 'der' }).toString('base64')}`;
  const port = await freePort();
  const server = await startServer(
    '/usr/sbin/dnsmasq',
    [
      ...'--no-daemon --conf-file=/dev/null --no-resolv --no-hosts --bind-interfaces --local=/#/'.split(' '),
      ...`--listen-address=127.0.0.1 --port=${port} --log-queries --log-facility=-`.split(' '),
      ...domains.map((domain) => `--txt-record=${SELECTOR}._domainkey.${domain},${record}`),
    ],
    port,
  );
  return {
    address: `127.0.0.1:${port}`,
    questions: () => server.stderr().match(/(?<=query\[TXT\] )\S+/g) ?? [],
    /** While it is frozen, it answers nothing. */
    freeze: (isFrozen) => server.child.kill(isFrozen ? 'SIGSTOP' : 'SIGCONT'),
    /** Signs with the real dkimsign, which takes a process. */
    dkimsign: (raw, domain = domains[0], ...options) =>
      execFileSync('dkimsign', [...options, SELECTOR, domain, keyFile], { input: raw }),
    async sign(raw, { domain = domains[0], selector = SELECTOR, ...options }: any = {}) {
      const { headerList, ...rest } = options;
      const signatureData = [{ signingDomain: domain, selector, privateKey: pem, ...rest }];
      const { signatures } = await dkimSign(raw, { signatureData, headerList });
      return Buffer.concat([Buffer.from(signatures.replaceAll('\r', '')), raw]);
    },
    async close() {
      await server.stop('SIGKILL');
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** Gives the tests of a file one such server. */
export function useDns(domains?) {
  const dns: any = {};
  beforeAll(async () => void Object.assign(dns, await startDns(domains)));
  afterEach(() => void dns.freeze(false));
  afterAll(() => dns.close());
  return dns;
}
