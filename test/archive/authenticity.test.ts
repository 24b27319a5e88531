import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { reindex } from '../../src/archive/admin/reindex.ts';
import { readProof } from '../../src/archive/authenticity/proof.ts';
import { indexAllPending } from '../../src/archive/index/pipeline.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { requireMail } from '../../src/archive/read/mail.ts';
import { loadSeriesMails, seriesMbox } from '../../src/archive/read/series-mbox.ts';
import { readSeries } from '../../src/archive/read/series-record.ts';
import { confirmReview } from '../../src/archive/tracking/confirmations.ts';
import { readHistory, undo } from '../../src/archive/tracking/history.ts';
import { addReporter } from '../../src/archive/tracking/reporters.ts';
import { ADA, BOB, change, DAY, note, patch, reply, series } from '../assemble/traffic.ts';
import { useDns } from '../support/dkim.ts';
import { deliverLive } from '../support/live-mail.ts';
import { patchBody } from '../support/mail.ts';
import { MAX, thanks } from '../support/reports.ts';
import { useServedArchive } from '../support/served-archive.ts';

const site = useServedArchive();
const dns = useDns(['example.org', 'example.net', 'lists.example.org']);
const deliver = (mails, options?) => deliverLive(site.store, dns, mails, options);
const signed = (mails) => mails.map((raw) => dns.sign(raw));
const rowOf = (id) => requireMail(site.store.read, `${id}@example.org`);
const recordOf = (id) => site.json(`/api/v1/messages/${id}@example.org`);
const resultOf = async (id) =>
  Object.values((await recordOf(id)).authenticity)
    .filter(Boolean)
    .join(' by ');
const changed = (raw, from, to) => Buffer.from(raw.toString().replace(from, to));
const hello = (id, fields = {}) => note(id, `Hello ${id}`, { body: `Text of ${id}.\n`, ...fields });
const eventsAfter = async (count) => (await site.events()).slice(count).map(({ type }) => type);

test('mail that dkimsign signed verifies, unless the domain is another or a byte has changed', async () => {
  const from = (name) => ({ from: `${name}@example.org` });
  await deliver([
    dns.dkimsign(hello('own', from('a'))),
    dns.dkimsign(hello('sub', { from: 'b@dev.example.org' }), 'example.org', '--bcanon', 'relaxed'),
    dns.dkimsign(hello('other', from('c')), 'example.net'),
    changed(dns.dkimsign(hello('body', from('d'))), 'Text', 'Test'),
    changed(dns.dkimsign(hello('subject', from('e'))), 'Hello', 'Hallo'),
  ]);
  expect((await site.find('is:verified')).sort()).toEqual(['own@example.org', 'sub@example.org']);
  expect([await resultOf('own'), await resultOf('other')]).toEqual(['verified by dkim', 'unverified']);
  expect(await site.find('is:suspect')).toEqual([]);
  expect(dns.questions()).not.toContain('mail._domainkey.example.net');
});

test.each([
  ['covers only a part of the body', () => dns.sign(hello('m'), { maxBodyLength: 4 })],
  ['has a second subject above it', async () => Buffer.from(`Subject: Other\n${await dns.sign(hello('m'))}`)],
  ['names a key that does not exist', () => dns.sign(hello('m'), { selector: 'none' })],
  ['names a key that cannot exist', () => dns.sign(hello('m'), { selector: 'x'.repeat(70) })],
  [
    "is the list's",
    () =>
      dns.sign(hello('m', { headers: { 'List-Id': '<dev.lists.example.org>' } }), {
        domain: 'lists.example.org',
      }),
  ],
  [
    'is for the address that the list put in From',
    () => {
      const headers = { 'Reply-To': ADA, 'List-Post': '<mailto:dev@example.org>' };
      return dns.sign(hello('m', { from: 'Ada Lovelace via dev <dev@example.org>', headers }));
    },
  ],
])('a signature does not count if it %s', async (_, make) => {
  await deliver([dns.sign(hello('first')), make()]);
  expect(await resultOf('m')).toBe('suspect');
});

test('a failure is evidence only where the sender otherwise passes, and only if the mail was checked', async () => {
  const bob = { from: BOB };
  await deliver([dns.sign(hello('a1')), hello('b1', bob), dns.sign(hello('b2', bob)), hello('b3', bob)]);
  await deliver([hello('elsewhere')], { list: 'users' });
  await site.add([hello('imported')], 'dev', true);
  await deliver([hello('forged'), hello('again')]);
  await reindex(site.store, extract);
  expect((await site.find('is:suspect')).sort()).toEqual(['again@example.org', 'forged@example.org']);
  const run = Array.from({ length: 10 }, (_, at) => dns.sign(hello(`run${at}`, bob)));
  await deliver([...run, hello('b4', bob)]);
  expect(await resultOf('b4')).toBe('suspect');
});

test('only the topmost word of a named mail server is taken', async () => {
  const said = (id, ...results) =>
    Buffer.from(results.map((each) => `Authentication-Results: ${each}\n`).join('') + hello(id).toString());
  const pass = 'mx.example.org; dkim=pass (2048-bit key; fine) header.d=example.org; dmarc=none';
  await deliverLive(
    site.store,
    { address: 'off' },
    [
      said('unnamed', pass.replace('mx', 'other')),
      said('good', pass),
      said('below', 'mx.example.org; dkim=fail header.d=example.org; dmarc=fail', pass),
      said(
        'foreign',
        'mx.example.org 1; dkim=pass header.d=example.net (; dmarc=pass header.from=example.org)',
      ),
    ],
    { trustedMailServers: ['mx.example.org'] },
  );
  const results = await Promise.all(['unnamed', 'good', 'below', 'foreign'].map(resultOf));
  expect(results).toEqual(['unverified', 'verified by server', 'suspect', 'suspect']);
});

test('forged mail under the very address of a sender who verifies changes no series', async () => {
  await deliver(signed([...series('s', ['a', 'b', 'c']), reply('r', 's1', `Why?\n\nAcked-by: ${BOB}`)]));
  await addReporter(site.store, { list: 'dev', address: 'bob@example.org' }, 'operator');
  async function picture() {
    const [db, row] = [site.store.read, await rowOf('s0')];
    const am = String(await buffer(seriesMbox(db, await loadSeriesMails(db, row), { allTags: true })));
    return { am, series: await readSeries(db, row) };
  }
  const before = await picture();
  const lines = [
    `Reviewed-by: ${BOB}`,
    `Nacked-by: ${ADA}`,
    'Fixes: 123456789abc ("ports: count them")',
    'Applied, thanks!\n\n[1/3] a\n      commit: 0123456789abcdef0123456789abcdef01234567',
    'Please drop this series, I will send a v2.',
    'Supersedes: <s0@example.org>',
    'Depends-on: <none@example.org>',
    patchBody(change('b')),
  ];
  const forgery = fc.record({
    from: fc.constantFrom(ADA, BOB, 'ADA@example.org'),
    tag: fc.constantFrom(
      '[PATCH v2 2/3]',
      '[PATCH 2/3]',
      '[PATCH v2]',
      'Re: [PATCH 2/3]',
      'Re: [PATCH 0/3]',
      '[PATCH v2 0/3]',
    ),
    title: fc.constantFrom('Rework the ports', ...before.series.patches.map(({ title }) => title)),
    under: fc.subarray(['s0', 's2', 'r']),
    at: fc.oneof(fc.integer({ min: -5, max: 5 }), fc.integer({ min: -DAY, max: 3 * DAY })),
    body: fc.subarray(lines).map((some) => `${some.join('\n\n')}\n`),
    domain: fc.constantFrom(null, 'example.net'),
  });
  let count = 0;
  await fc.assert(
    fc.asyncProperty(forgery, async ({ tag, title, domain, ...fields }) => {
      const id = `forged${count++}`;
      const raw = note(id, `${tag} ${title}`, fields);
      await deliver([domain ? dns.sign(raw, { domain }) : raw]);
      expect([await resultOf(id), await picture()]).toEqual(['suspect', before]);
    }),
    { seed: 28, numRuns: 60, endOnFailure: true },
  );
});

test('a suspect mail reports no landing until it is confirmed', async () => {
  await deliver(signed([patch('p', '[PATCH] port: count'), hello('max', { from: MAX })]));
  await addReporter(site.store, { list: 'dev', address: 'max@example.org' }, 'operator');
  await deliver([thanks('t', 'p', ['[1/1] port: count'], { from: MAX, day: 9 })]);
  expect((await recordOf('p')).state).toBe('new');
  await confirmReview(site.store, 't@example.org', { verdict: 'confirmed', by: 'max' });
  await indexAllPending(site.store, extract);
  expect((await recordOf('p')).state).toBe('accepted');
});

test('a suspect series is announced as such, and takes effect when a maintainer confirms it', async () => {
  await deliver(signed([...series('s', ['a', 'b']), hello('b', { from: BOB })]));
  await deliver([
    ...series('v', ['a', 'b'], { tag: 'PATCH v2', at: DAY }),
    reply('r', 's1', `Acked-by: ${BOB}`),
  ]);
  expect((await site.events()).filter(({ type }) => type === 'series.completed')).toMatchObject([
    { data: { authenticity: { result: 'verified', by: 'dkim' } } },
    { data: { authenticity: { result: 'suspect' }, patches: [{ authenticity: { result: 'suspect' } }, {}] } },
  ]);
  expect(await recordOf('s1')).toMatchObject({ state: 'new', reviews: [] });
  for (const path of ['v1@example.org/', 'v0@example.org/series/'])
    expect(await (await site.call(`/dev/${path}`)).text()).toContain('may be forged');
  for (const path of ['?view=all', '?q=is:reply', 'r@example.org/T/'])
    expect(await (await site.call(`/dev/${path}`)).text()).toContain('>suspect<');
  expect(await (await site.call('/dev/s1@example.org/')).text()).toMatch(/class="tree".*>suspect</s);
  expect(await site.find('is:series is:verified')).toEqual(['s0@example.org']);

  const confirm = async (id) => {
    const seen = (await site.events()).length;
    const { action } = await confirmReview(site.store, `${id}@example.org`, {
      verdict: 'confirmed',
      by: 'max',
    });
    await indexAllPending(site.store, extract);
    return { action, events: await eventsAfter(seen) };
  };
  expect((await confirm('r')).events).toContain('review.added');
  const { action, events } = await confirm('v1');
  expect(events).toEqual(expect.arrayContaining(['series.updated', 'patch.state_changed']));
  expect(events).not.toContain('message.received');
  expect([(await recordOf('s1')).state, await resultOf('v2')]).toEqual([
    'superseded',
    'verified by maintainer',
  ]);
  expect(await readHistory(site.store.read, await rowOf('v0'))).toMatchObject([
    { text: 'confirmed that ada@example.org sent it', mailCount: 3 },
  ]);
  await deliver([hello('next')]);
  expect(await resultOf('next')).toBe('unverified');

  await undo(site.store, action, 'max');
  await indexAllPending(site.store, extract);
  expect([(await recordOf('s1')).state, await resultOf('v2')]).toEqual(['new', 'suspect']);
});

test("a verified copy takes the place of one that came first, but not of another sender's mail", async () => {
  const eve = { from: 'eve@example.net', topic: 'evil' };
  await deliver([patch('p', '[PATCH] a', { topic: 'evil' }), patch('q', '[PATCH] b', { from: BOB })]);
  const seen = (await site.events()).length;
  await deliver([
    dns.sign(patch('p', '[PATCH] a')),
    dns.sign(patch('q', '[PATCH] b', eve), { domain: 'example.net' }),
  ]);
  expect(await eventsAfter(seen)).toEqual(['series.updated']);
  await reindex(site.store, extract);
  expect([await resultOf('p'), await resultOf('q')]).toEqual(['verified by dkim', 'unverified']);
  expect(await site.find('added:new_evil')).toEqual([]);
});

test('a mail is proof only if its signature covers its parent, and a replay is none', async () => {
  const headerList = 'from:subject:date';
  const loose = await dns.sign(reply('loose', 'p', 'One.'), { headerList });
  await deliver([dns.sign(reply('whole', 'p', 'Two.')), loose, changed(loose, 'loose@', 'replay@')]);
  const proofs = ['whole', 'loose', 'replay'].map(async (id) => readProof(site.store.read, await rowOf(id)));
  expect(await Promise.all(proofs)).toEqual(['proven', 'unproven', 'replayed']);
  expect([await resultOf('loose'), await resultOf('replay')]).toEqual(['verified by dkim', 'suspect']);
});
