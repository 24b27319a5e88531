import { once } from 'node:events';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { pino } from 'pino';
import { indexAllPending } from '../../src/archive/index/pipeline.ts';
import { deliverMail } from '../../src/archive/ingest/deliver.ts';
import { indexByJobs } from '../../src/archive/ingest/indexer.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { setList } from '../../src/archive/tracking/lists.ts';
import { MAX_MAIL_BYTES } from '../../src/mail/limits.ts';
import { defineList } from '../../src/mail/list-identity.ts';
import { MAX_CONNECTIONS, startLmtp } from '../../workers/lmtp.ts';
import { mail } from '../support/mail.ts';
import { useServedArchive } from '../support/served-archive.ts';

const site = useServedArchive();
const lists = [defineList('dev'), defineList('users', [], ['help@example.org'])];
const indexer = indexByJobs(() => {});
const post = (id, headers = {}) => mail({ id, headers: { 'List-Id': '<dev.example.org>', ...headers } });
const deliver = (raw, size = raw.length) =>
  deliverMail(site.store, indexer, { raw, size, origin: 'test' }, { lists });
const index = () => indexAllPending(site.store, extract);
const archived = () => index().then(() => site.find(''));

test.each(['a@example.org', undefined])('mail %s that comes again is one mail with one event', async (id) => {
  const again = (hop) =>
    deliver(
      Buffer.from(`Delivered-To: ${hop}@example.org\nReceived: by ${hop}; now\n${post(id).toString()}`),
    );
  await Promise.all([again('one'), again('two')]);
  await index();
  await again('three');
  await index();
  expect(await site.records()).toMatchObject([{ conflicts: 0, lists: ['dev'] }]);
  expect(await site.events()).toMatchObject([{ type: 'message.received' }]);
});

test.each([
  ['not-list-mail', mail({ id: 'a@example.org', subject: 'Re: [dev] in private' })],
  ['not-list-mail', mail({ id: 'a@example.org', headers: { To: 'help-request@example.org' } })],
  ['no-archive', post('a@example.org', { 'X-No-Archive': 'yes' })],
  ['list-notice', post('a@example.org', { From: 'dev-request@example.org' })],
])("a mailbox's rules leave out mail as %s", async (skipped, raw) => {
  expect(await deliver(raw)).toEqual({ lists: [], skipped });
  expect(await archived()).toEqual([]);
});

test('what can never be a mail is refused with the cause', async () => {
  await expect(deliver(post('a@example.org'), MAX_MAIL_BYTES + 1)).rejects.toThrow('over the limit of 50 MB');
  await expect(deliver(Buffer.from('Just words.\n'))).rejects.toThrow('got text without a header');
});

describe('LMTP', () => {
  let lmtp;
  const sockets = [];
  beforeAll(async () => {
    const settings = { lists, keepsNoArchive: false, lmtp: { host: '127.0.0.1', port: 0 } };
    lmtp = await startLmtp(site.store, indexer, settings, pino({ level: 'silent' }));
  });
  afterEach(() =>
    Promise.all(sockets.splice(0).map((socket) => socket.closed || once(socket.end(), 'close'))),
  );
  afterAll(() => lmtp.stop());

  async function open() {
    const socket = connect(lmtp.port, '127.0.0.1');
    sockets.push(socket);
    const lines = createInterface(socket)[Symbol.asyncIterator]();
    const reply = async () => {
      const { value } = await lines.next();
      return value[3] === '-' ? reply() : Number(value.slice(0, 3));
    };
    const say = (line) => (socket.write(`${line}\r\n`), reply());
    const write = (data) => new Promise((resolve) => socket.write(data, resolve));
    const greeting = await reply();
    if (greeting === 220) await say('LHLO client.example.org');
    async function begin(raw, recipients) {
      for (const line of ['MAIL FROM:<>', ...recipients.map((to) => `RCPT TO:<${to}@example.org>`), 'DATA'])
        await say(line);
      await write(raw.toString().replaceAll('\n', '\r\n'));
      return async () => {
        const replies = [await say('.')];
        while (replies.length < recipients.length) replies.push(await reply());
        return replies;
      };
    }
    return { greeting, socket, write, begin, send: async (raw, to) => (await begin(raw, to))() };
  }

  test('each recipient gets its own reply, and one that names a list takes only that list', async () => {
    const { send } = await open();
    expect(await send(post('a@example.org'), ['dev', 'help', 'archive', 'dev'])).toEqual([
      250, 550, 250, 250,
    ]);
    expect(await send(post('b@example.org', { Cc: 'help@example.org' }), ['help'])).toEqual([250]);
    expect(await send(mail({ id: 'c@example.org' }), ['dev', 'archive'])).toEqual([550, 550]);
    expect(await send(post('d@example.org', { 'X-No-Archive': 'yes' }), ['dev'])).toEqual([250]);
    expect(await send('Just words.\n', ['dev'])).toEqual([554]);
    await index();
    expect((await site.records()).map((record) => [record.messageId, record.lists])).toEqual([
      ['a@example.org', ['dev']],
      ['b@example.org', ['users']],
    ]);
  });

  test('a list is known by the address that it was described with, even before it has mail', async () => {
    await setList(site.store, 'fresh', { address: 'new@example.org' });
    await setList(site.store, 'dev', { address: 'hackers@example.org' });
    const { send } = await open();
    for (const to of ['new', 'hackers'])
      expect(
        await send(mail({ id: `${to}@example.org`, headers: { To: `${to}@example.org` } }), [to]),
      ).toEqual([250]);
    await index();
    expect([await site.find('list:fresh'), await site.find('list:dev')]).toEqual([
      ['new@example.org'],
      ['hackers@example.org'],
    ]);
  });

  test('a mail that breaks off is not stored', async () => {
    const { begin, socket } = await open();
    await begin(post('a@example.org'), ['dev']);
    await once(socket.end(), 'close');
    expect(await (await open()).send(post('b@example.org'), ['dev'])).toEqual([250]);
    expect(await archived()).toEqual(['b@example.org']);
  });

  test('large mail must wait while another fills the memory, and mail over the limit is refused', async () => {
    const megabytes = (count) => Buffer.alloc(count * 1024 * 1024, `${'x'.repeat(1022)}\r\n`);
    const [first, second] = [await open(), await open()];
    const endFirst = await first.begin(post('a@example.org'), ['dev', 'archive']);
    await first.write(megabytes(49));
    const endSecond = await second.begin(post('b@example.org'), ['dev']);
    await second.write(megabytes(40));
    expect(await endSecond()).toEqual([452]);
    await first.write(megabytes(2));
    expect(await endFirst()).toEqual([552, 552]);
    expect(await first.send(post('c@example.org'), ['dev'])).toEqual([250]);
    expect(await archived()).toEqual(['c@example.org']);
  });

  test('a connection too many is told to come again', async () => {
    await Promise.all(Array.from({ length: MAX_CONNECTIONS }, open));
    expect((await open()).greeting).toBe(421);
  });
});

describe("Mailman's API", () => {
  function archive(token, mlist, raw) {
    const body = new FormData();
    body.set('mlist', mlist);
    if (raw) body.set('message', new Blob([raw]), 'message.txt');
    return fetch(`${site.url}/api/mailman/archive`, {
      method: 'POST',
      headers: { authorization: `Token ${token}` },
      body,
    });
  }

  test('it gives one URL before a mail arrives, as it does, and for a duplicate', async () => {
    const token = await site.token('mailman', 'deliver', { lists: ['dev'] });
    const urlOf = (query) => site.json(`/api/mailman/urls?mlist=dev@example.org${query}`, { token });
    const expected = { url: `${site.url}/dev/a@example.org/` };
    expect(await urlOf('')).toEqual({ url: `${site.url}/dev/` });
    expect(await urlOf('&msgid=a@example.org')).toEqual(expected);
    const send = async (raw) => (await archive(token, 'dev@example.org', raw)).json();
    expect(await send(mail({ id: 'a@example.org' }))).toEqual(expected);
    expect(await send(mail({ id: 'a@example.org' }))).toEqual(expected);
    expect(await send(post('b@example.org', { 'X-No-Archive': 'yes' }))).toHaveProperty('url');
    expect(await archived()).toEqual(['a@example.org']);
  });

  test('it needs the scope, a known list that the token may write on, and a mail', async () => {
    await site.add([post('old@example.org')]);
    const [all, other, state] = [
      await site.token('all', 'deliver'),
      await site.token('other', 'deliver', { lists: ['users'] }),
      await site.token('state'),
    ];
    const raw = post('a@example.org');
    const answers = await Promise.all([
      archive('pt_unknown', 'dev@example.org', raw),
      site.call('/api/mailman/urls?mlist=dev@example.org'),
      archive(state, 'dev@example.org', raw),
      archive(other, 'dev@example.org', raw),
      archive(all, 'board@example.org', raw),
      archive(all, 'dev@example.org', undefined),
      site.call('/api/mailman/archive', { token: all, body: {} }),
    ]);
    expect(answers.map(({ status }) => status)).toEqual([401, 401, 403, 403, 404, 400, 400]);
    expect(await archived()).toEqual(['old@example.org']);
  });
});
