// Every name resolves to loopback. 127.0.0.2 plays a public address, and the proxy leads everything to the receiver.
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { connect } from 'node:net';
import { promisify } from 'node:util';
import { proxyFor } from '../../src/webhooks/proxy.ts';
import { createSender } from '../../src/webhooks/sender.ts';
import { useScene } from '../support/scene.ts';

const scene = useScene();
const [PUBLIC, PRIVATE] = ['127.0.0.2', '127.0.0.1'];
const MESSAGE = { id: 'evt_1', body: '{}' };
const SECRET = `whsec_${btoa('a secret of some length, for tests')}`;

async function listen(server) {
  const sockets = new Set<any>();
  server.on('connection', (socket) => sockets.add(socket)).listen(0, '127.0.0.1');
  await scene.keep(once(server, 'listening'), () => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return server.address().port;
}

async function startProxy(receiverPort, tunnelAnswer = '200 OK') {
  const [asked, logins] = [[], []];
  const note = ({ method, url, headers }) => {
    asked.push(`${method} ${url}`);
    logins.push(headers['proxy-authorization']);
  };
  const server = createServer((request, response) => {
    note(request);
    response.end();
  }).on('connect', (request, client) => {
    note(request);
    client.on('error', () => {});
    if (!tunnelAnswer) return;
    client.write(`HTTP/1.1 ${tunnelAnswer}\r\n\r\n`);
    client.pipe(connect(receiverPort, '127.0.0.1').on('error', () => {})).pipe(client);
  });
  return { asked, logins, host: `127.0.0.1:${await listen(server)}` };
}

async function send(url, env, { addresses = [PUBLIC], allowPrivate = false, timeoutMs = 60_000 } = {}) {
  const resolve = async (host) => {
    if (addresses.length === 0) throw new Error(`getaddrinfo ENOTFOUND ${host}`);
    return addresses.map((address) => ({ address, family: 4 }));
  };
  const sender = createSender({ env, resolve, timeoutMs, isPublic: (address) => address === PUBLIC });
  const webhook: any = { url, secret: SECRET, allow_private: Number(allowPrivate) };
  return sender.send(webhook, MESSAGE).finally(() => sender.close());
}

test('the proxy is asked for the address that was checked, and the receiver sees its own name', async () => {
  const receiver = await scene.receiver();
  const proxy = await startProxy(receiver.port);
  const env = { http_proxy: `ada:a%2Fb@${proxy.host}` };
  const url = `http://bob:pw@ci.example.org:${receiver.port}/hook?a=1`;
  expect(await send(url, env, { addresses: [PRIVATE, PUBLIC] })).toMatchObject({ status: 200 });
  expect(proxy.asked).toEqual([`CONNECT ${PUBLIC}:${receiver.port}`]);
  expect(proxy.logins).toEqual([`Basic ${btoa('ada:a/b')}`]);
  const [{ path, headers }] = receiver.calls;
  expect(path).toBe('/hook?a=1');
  expect(headers).toMatchObject({
    host: `ci.example.org:${receiver.port}`,
    authorization: `Basic ${btoa('bob:pw')}`,
  });
  expect(headers['proxy-authorization']).toBeUndefined();
});

test('over https_proxy, the certificate must be for the name in the URL', async () => {
  const [key, cert] = [scene.path('key'), scene.path('cert')];
  const selfSigned = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=ci.example.org';
  execFileSync('openssl', [...selfSigned.split(' '), '-keyout', key, '-out', cert], { stdio: 'pipe' });
  const tls = { key: readFileSync(key), cert: readFileSync(cert) };
  const port = await listen(createTlsServer(tls, (_, response) => response.end()));
  const proxy = await startProxy(port);
  // Node reads its further certificates only when it starts.
  const script = `
    import { createSender } from './dist/src/webhooks/sender.js';
    const resolve = async () => [{ address: '${PUBLIC}', family: 4 }];
    const sender = createSender({ resolve, isPublic: () => true });
    for (const [name, allow_private] of [['ci', 0], ['other', 0], ['ci', 1]]) {
      const webhook = { url: 'https://' + name + '.example.org:${port}/', secret: '${SECRET}', allow_private };
      const { status, error } = await sender.send(webhook, ${JSON.stringify(MESSAGE)});
      console.log(status ?? error);
    }
    await sender.close();`;
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], {
    env: { NODE_EXTRA_CA_CERTS: cert, HTTPS_PROXY: `http://${proxy.host}` },
  });
  expect(stdout.trim().split('\n')).toEqual(['200', expect.stringContaining('does not match'), '200']);
  expect([...new Set(proxy.asked)]).toEqual([`CONNECT ${PUBLIC}:${port}`, `CONNECT ci.example.org:${port}`]);
});

test.each([
  ['ci.example.org', [PRIVATE], 'refused: ci.example.org is a loopback'],
  [PRIVATE, [], 'refused: 127.0.0.1 is a loopback'],
  ['ci.example.org', [], '--allow-private'],
])('%s at %j reaches neither the proxy nor the receiver', async (host, addresses, reason) => {
  const receiver = await scene.receiver();
  const proxy = await startProxy(receiver.port);
  const { error } = await send(`http://${host}:${receiver.port}/`, { http_proxy: proxy.host }, { addresses });
  expect(error).toContain(reason);
  expect([proxy.asked, receiver.calls]).toEqual([[], []]);
});

test('a webhook that may reach private addresses leaves the name to the proxy', async () => {
  const { port } = await scene.receiver();
  const proxy = await startProxy(port);
  const url = `http://ci.example.org:${port}/hook`;
  const outcome = await send(url, { http_proxy: proxy.host }, { addresses: [], allowPrivate: true });
  expect([outcome.status, proxy.asked]).toEqual([200, [`POST ${url}`]]);
});

test('a host in no_proxy is reached directly, and is still guarded', async () => {
  const receiver = await scene.receiver();
  const proxy = await startProxy(receiver.port);
  const [url, addresses] = [`http://ci.example.org:${receiver.port}/`, [PRIVATE]];
  const env = { http_proxy: proxy.host, no_proxy: 'example.org' };
  expect((await send(url, env, { addresses })).error).toContain('refused');
  expect((await send(url, env, { addresses, allowPrivate: true })).status).toBe(200);
  expect([proxy.asked.length, receiver.calls.length]).toEqual([0, 1]);
});

test.each([
  ['403 Forbidden', 60_000, /Proxy response \(403\)/],
  ['', 200, /no answer within/],
])('a proxy that answers %j fails the attempt', async (answer, timeoutMs, reason) => {
  const { port } = await scene.receiver();
  const proxy = await startProxy(port, answer);
  const outcome = await send(`http://ci.example.org:${port}/`, { http_proxy: proxy.host }, { timeoutMs });
  expect(outcome.error).toMatch(reason);
});

test.each([
  ['https://ci.example.org/', '', true],
  ['http://ci.example.org/', '', false],
  ['https://localhost/', '', false],
  ['https://127.0.0.1/', '', false],
  ['https://[::1]/', '', false],
  ['https://ci.example.org/', 'a.example, *', false],
  ['https://ci.example.org./', ' .Example.org\r', false],
  ['https://ci.example.org/', '*.example.org', false],
  ['https://ci.example.org/', 'i.example.org', true],
  ['https://ci.example.org/', 'ci.example.org:443', false],
  ['https://ci.example.org/', 'ci.example.org:8443', true],
  ['https://192.0.2.7/', 'localhost,192.0.2.0/24', false],
  ['https://192.0.2.7/', '2.7,2001:db8::/32,192.0.3.0/24', true],
  ['https://[2001:db8::1]/', '2001:db8::1', false],
  ['https://[2001:db8::1]/', '[2001:db8::1]:443', false],
])('whether %s takes https_proxy, with NO_PROXY=%j, is %s', (url, NO_PROXY, expected) => {
  expect(proxyFor(new URL(url), { https_proxy: 'proxy.example.org:3128\r', NO_PROXY })).toBe(
    expected ? 'http://proxy.example.org:3128/' : undefined,
  );
});

test('a proxy that cannot be used is named by its variable, without its password', () => {
  expect(() => proxyFor(new URL('https://ci.example.org/'), { https_proxy: 'ftp://a:s3cret@b' })).toThrow(
    /^expected https_proxy (?!.*s3cret)/,
  );
});
