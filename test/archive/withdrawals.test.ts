import { rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { backUp, restoreArchive } from '../../src/archive/admin/backup.ts';
import { reindex } from '../../src/archive/admin/reindex.ts';
import { removeMail } from '../../src/archive/admin/remove.ts';
import { addWebhook, listWebhooks } from '../../src/archive/notifications/webhooks.ts';
import { addFollow } from '../../src/archive/follows/follows.ts';
import { syncFollow } from '../../src/archive/follows/sync.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { TABLES } from '../../src/store/tables.ts';
import { loadFollows } from '../../src/store/ingest/sources.ts';
import { withReadOnlyArchive } from '../../src/store/open.ts';
import { deliverDue } from '../../src/webhooks/deliver.ts';
import { createComposer } from '../../workers/composer.ts';
import { emptyArchive } from '../support/archive.ts';
import { patchtrail } from '../support/cli.ts';
import { writeEpoch } from '../support/inbox.ts';
import { diff, mail, patchBody, series } from '../support/mail.ts';
import { useServedArchive } from '../support/served-archive.ts';

const GRACE = 'Grace Hopper <grace@example.org>';
const review = mail({
  id: 'review@example.org',
  from: GRACE,
  subject: 'Re: port',
  parents: ['port-0@example.org', 'port-1@example.org'],
  body: `Reviewed-by: ${GRACE}\n`,
});
const PORT = series('port');
const notes = (count) => Array.from({ length: count }, (_, at) => mail({ id: `n${at}@example.org` }));
const withdrawing = (mails) => mails.map((raw) => ['d', raw]);
const relayed = (raw) => Buffer.concat([Buffer.from('Received: from elsewhere\n'), raw]);

// Starting a server takes longer than a test, so the tests share three.
const sites = [useServedArchive(), useServedArchive(), useServedArchive()];
let epochs = 0;

/** An empty archive with an epoch, which `publish` adds to. */
async function open(site = sites[0], epoch = join(site.folder, String(++epochs), '0.git')) {
  await emptyArchive(site.store);
  site.epoch = epoch;
  site.sync = async () => syncFollow(site.store, extract, (await loadFollows(site.store.read))[0], {});
  site.publish = (commits) => (writeEpoch(site.epoch, commits), site.sync());
  site.run = (line) =>
    patchtrail(line.split(' '), { env: { PATCHTRAIL_DATA: site.folder, ...site.settings } });
  site.ask = (path, body?, method?) => site.json(path, { token: site.max, body, method });
  return site;
}

async function follow(first) {
  const site = await open();
  await addFollow(site.store, { kind: 'public-inbox', url: site.epoch, manifestUrl: null }, { list: 'dev' });
  await site.publish(first);
  site.max = await site.token('max', 'admin');
  return site;
}

async function triage({ ask, patch }) {
  const first = '/api/v1/messages/port-1@example.org';
  await ask(`${first}/state`, { state: 'under-review', note: 'Mine' }, 'PUT');
  await ask(`${first}/delegate`, { delegate: 'max' }, 'PUT');
  await ask(`${first}/checks`, { context: 'build', state: 'success' });
  await ask('/api/v1/bundles', { name: 'next', patches: ['port-2@example.org', 'port-1@example.org'] });
  const [one, two] = [await patch('port-1@example.org'), await patch('port-2@example.org')];
  await ask(`/api/patches/${one.id}/`, { archived: true, related: [two.id] }, 'PATCH');
}

const PATHS_OF_IDS = [
  'v1/events?limit=1000',
  ...['patches', 'covers', 'series', 'people', 'bundles', 'events'].map((each) => `${each}/?per_page=250`),
];
const PATHS = [
  ...PATHS_OF_IDS,
  ...['bundles', 'search?limit=1000', 'queue', 'series/port-2@example.org/history'].map(
    (each) => `v1/${each}`,
  ),
];
async function everything({ ask, url }, paths = PATHS) {
  const answers = {};
  for (const path of paths) answers[path] = await ask(`/api/${path}`);
  return JSON.parse(JSON.stringify(answers).replaceAll(url, ''));
}

test.each([
  ['the same bytes', (raw) => raw],
  ['another copy', relayed],
])('a mail that returns as %s has all that it had, and is no news', async (_, again) => {
  const site = await follow(notes(1));
  await site.publish([...PORT, review]);
  await triage(site);
  const before = await everything(site);
  const { id } = await site.patch('port-1@example.org');

  expect(await site.publish(withdrawing([PORT[0], PORT[1], review]))).toMatchObject({ withdrawn: 3 });
  const meanwhile = await everything(site);
  // The events of the other mails still name these.
  delete meanwhile['v1/events?limit=1000'];
  expect(JSON.stringify(meanwhile).match(/.{0,80}(?:port-1@|port-0@|review@|grace)/gi)).toBeNull();
  expect(JSON.stringify(await site.ask('/api/v1/events'))).not.toMatch(/grace|part 1/i);
  expect((await site.call(`/api/patches/${id}/`)).status).toBe(404);
  await reindex(site.store, extract);
  expect(await site.find('')).toHaveLength(2);

  await site.publish([PORT[0], PORT[1], review].map(again));
  expect(await everything(site)).toEqual(before);
});

test('a review that is withdrawn leaves the events', async () => {
  const site = await follow(PORT);
  await site.publish([review]);
  await site.publish(withdrawing([review]));
  expect([await site.events(), await site.ask('/api/events/')]).toEqual([[], []]);
});

test('a verdict on a withdrawn reply lies dormant, and does not give away its sender', async () => {
  const reply = Buffer.from(
    String(review).replace(`From: ${GRACE}`, 'From: Grace Hopper <home@example.org>'),
  );
  const site = await follow([...PORT, reply]);
  await site.ask('/api/v1/messages/review@example.org/confirmations', { verdict: 'confirmed' });
  const before = await everything(site);
  expect(JSON.stringify(before)).toContain('confirmed that home@example.org');
  await site.publish(withdrawing([reply]));
  expect(JSON.stringify(await everything(site))).not.toMatch(/home@|grace/i);
  await site.publish([reply]);
  expect(await everything(site)).toEqual(before);
});

test('a webhook that had not yet heard of a withdrawn mail does so once when it returns', async () => {
  const site = await follow(notes(1));
  const events = ['patch.received', 'review.added'] as const;
  const { id } = await addWebhook(site.store, { url: 'https://ci.example.org/', events: [...events] });
  const compose = createComposer(site.store, { archiveId: 'archive', origin: site.url });
  const heard = [];
  const sender: any = {
    async send(_, { body }) {
      const { type, data } = JSON.parse(body);
      heard.push(`${type} ${data.review?.source ?? data.messageId}`);
      return { started: Date.now(), milliseconds: 0, status: 200, error: null };
    },
  };
  async function deliver() {
    while ((await listWebhooks(site.store.read))[0].pending > 0)
      await deliverDue(site.store, sender, compose, id);
    return heard.splice(0);
  }
  await site.publish([...PORT, review]);
  await site.publish(withdrawing([PORT[2], review]));
  expect(await deliver()).toEqual(['patch.received port-1@example.org']);
  await site.publish([PORT[2]]);
  expect(await deliver()).toEqual(['patch.received port-2@example.org']);
  await site.publish([review]);
  expect(await deliver()).toEqual(['review.added review@example.org']);
  await site.publish(withdrawing([PORT[2], review]));
  await site.publish([PORT[2], review]);
  expect(await deliver()).toEqual([]);
});

test('a mail that stays on another list gets its id and its place in a changed bundle back', async () => {
  const site = await follow([...PORT, ...series('ring', { count: 1 })]);
  await site.add([PORT[1]], 'other');
  const patches = ['port-2@example.org', 'port-1@example.org'];
  const bundle = `/api/v1/bundles/${(await site.ask('/api/v1/bundles', { name: 'next', patches })).id}`;
  const { id } = await site.patch('port-1@example.org');
  await site.publish(withdrawing([PORT[1]]));
  expect(await site.patch('port-1@example.org')).toBeUndefined();
  expect((await site.call(`/api/patches/${id}/`)).status).toBe(404);
  expect((await site.ask(bundle, { add: ['ring-1@example.org'] }, 'PATCH')).patches).toHaveLength(2);
  await site.publish([PORT[1]]);
  expect(await site.patch('port-1@example.org')).toMatchObject({ id });
  expect((await site.ask(bundle)).patches).toEqual([...patches, 'ring-1@example.org']);
});

test('other content under a withdrawn Message-ID is news, and inherits no check', async () => {
  const site = await follow(PORT);
  await triage(site);
  await site.publish(withdrawing([PORT[1]]));
  await site.publish([
    mail({ id: 'port-1@example.org', subject: '[PATCH] other', body: patchBody(diff('x.c')) }),
  ]);
  expect(await site.ask('/api/v1/messages/port-1@example.org')).toMatchObject({ checks: [] });
  expect((await site.events()).map(({ type }) => type)).toContain('patch.received');
});

test('a series is announced when the withdrawn patch that it lacked returns', async () => {
  const site = await follow(notes(1));
  for (const commits of [[PORT[1]], withdrawing([PORT[1]]), [PORT[2]], [PORT[1]]])
    await site.publish(commits);
  const types = (await site.events()).map(({ type }) => type);
  expect(types.filter((type) => /^patch\.rec|completed/.test(type))).toEqual([
    'patch.received',
    'patch.received',
    'series.completed',
  ]);
});

test('a mass withdrawal waits for the operator, who can reject, accept and undo it', async () => {
  const all = [...PORT, ...notes(297)];
  const site = await open();
  await site.add(all.map((raw, at) => (at % 2 ? relayed(raw) : raw)));
  await addFollow(site.store, { kind: 'public-inbox', url: site.epoch, manifestUrl: null }, { list: 'dev' });
  await site.publish(all);
  site.max = await site.token('max', 'admin');
  await triage(site);
  const before = await everything(site);

  expect(await site.publish([...withdrawing(all)])).toMatchObject({ withdrawn: 0, held: 300 });
  expect(await everything(site)).toEqual(before);
  expect((await site.run('status')).stdout).toContain('the withdrawal of 300 mails waits');
  expect(await (await site.call('/metrics')).text()).toContain('patchtrail_withdrawals_held{list="dev"} 300');
  expect((await site.run('withdrawals reject n1@example.org')).stdout).toBe('Kept 1 mail\n');
  expect((await site.run('withdrawals accept')).stdout).toBe('Withdrew 299 mails\n');
  expect(await site.find('')).toEqual(['n1@example.org']);
  expect((await site.run('withdrawals accept')).stderr).toContain('no mail is held');
  expect((await site.run('withdrawals undo --list dev')).stdout).toBe('Brought back 299 mails\n');
  expect(await everything(site)).toEqual(before);
  await site.run(`import --list dev ${site.epoch}`);
  expect(await site.find('')).toHaveLength(300);
});

test('withdrawals that trickle in add up, and new mail goes on meanwhile', async () => {
  const all = notes(300);
  const site = await follow(all);
  expect(await site.publish(withdrawing(all.slice(0, 60)))).toMatchObject({ withdrawn: 60, held: 0 });
  expect(await site.publish([...withdrawing(all.slice(60, 120)), review])).toMatchObject({
    new: 1,
    held: 60,
  });
  expect(await site.publish(all.slice(60, 110))).toMatchObject({ withdrawn: 0, held: 10 });
  expect(await site.find('')).toHaveLength(241);
});

test('a rewritten history that lacks most of its mail waits too', async () => {
  const site = await follow(notes(5));
  rmSync(site.epoch, { recursive: true });
  expect(await site.publish(notes(2).reverse())).toMatchObject({ withdrawn: 0, held: 3 });
  expect(await site.find('')).toHaveLength(5);
});

test.each([
  ['by its Message-ID', ['port-1@example.org', 'review@example.org'], {}],
  ['with all that is withdrawn', [], { withdrawn: true }],
])('a withdrawn mail is erased %s', async (_, ids, options) => {
  const site = await follow(notes(1));
  await site.publish([...PORT, review]);
  await triage(site);
  await site.publish(withdrawing([PORT[1], review]));
  expect(await removeMail(site.store, ids, options)).toBe(2);
  for (const table of TABLES.keys()) {
    const rows = await site.store.read.selectFrom(table).selectAll().execute();
    // Other mails' events and facts may still name it.
    const own = rows.map((row) => ({ ...row, json: null, once: null }));
    expect([table, JSON.stringify(own)]).toEqual([table, expect.not.stringMatching(/port-1@|review@|grace/)]);
  }
});

test('whatever a source withdraws and adds again around a restore, what people set stays, and no id names two things', async () => {
  const mails = [...PORT, review, ...series('port', { version: 2 })];
  const toggles = fc.array(fc.subarray([...mails.keys()], { minLength: 1 }), { minLength: 1, maxLength: 2 });
  const property = fc.asyncProperty(toggles, toggles, toggles, async (early, lost, late) => {
    const original = await follow(notes(1));
    await original.publish(mails);
    await triage(original);
    const before = await everything(original);
    const names = new Map();
    const absent = new Set<number>();
    let fresh = 0;

    async function expectIdsKeepTheirMeaning(site) {
      const all = await everything(site, PATHS_OF_IDS);
      const named = [
        ...all['v1/events?limit=1000'].items.map(({ id, type, data }) => [
          `event ${id}`,
          `${type} ${data.messageId}`,
        ]),
        ...all['events/?per_page=250'].map(({ id, category, date }) => [
          `patchwork ${id}`,
          `${category} ${date}`,
        ]),
        ...all['patches/?per_page=250'].map(({ id, msgid }) => [`patch ${id}`, msgid]),
        ...all['covers/?per_page=250'].map(({ id, msgid }) => [`cover ${id}`, msgid]),
        ...all['series/?per_page=250'].map(({ id, name, version }) => [
          `series ${id}`,
          /port|new\d+/.exec(name) + version,
        ]),
        ...all['people/?per_page=250'].map(({ id, email }) => [`person ${id}`, email]),
        ...all['bundles/?per_page=250'].map(({ id, name }) => [`bundle ${id}`, name]),
      ];
      for (const [id, name] of named) {
        expect([id, names.get(id) ?? name]).toEqual([id, name]);
        names.set(id, name);
      }
    }
    async function live(site, rounds) {
      for (const round of rounds) {
        await site.publish(
          round.map((at) => (absent.delete(at) ? mails[at] : (absent.add(at), ['d', mails[at]]))),
        );
        await expectIdsKeepTheirMeaning(site);
      }
    }
    async function addSomethingNew(site) {
      const name = `new${++fresh}`;
      const [id, from, subject] = [`${name}@example.org`, `${name}@example.org`, `[PATCH] ${name}`];
      await site.add(
        [mail({ id, from, subject, body: patchBody(diff(name, name, `${name}!`)) })],
        'dev',
        true,
      );
      await site.ask('/api/v1/bundles', { name, patches: [id] });
      await expectIdsKeepTheirMeaning(site);
    }

    await live(original, early);
    const file = join(original.epoch, '../backup.sqlite');
    await backUp(original.store, file, extract);
    await addSomethingNew(original);
    await live(original, lost);
    let restored;
    for (const [site, rounds] of [
      [sites[1], []],
      [sites[2], late],
    ]) {
      restored = Object.assign(await open(site, original.epoch), { max: original.max });
      await withReadOnlyArchive(file, (backup) => restoreArchive(backup, restored.store, extract));
      await addSomethingNew(restored);
      await live(restored, rounds);
    }
    await live(restored, absent.size > 0 ? [[...absent]] : []);

    const after = await everything(restored);
    const withoutNew = (answer) =>
      (answer.items ?? answer).filter((each) => !/new\d/.test(JSON.stringify(each)));
    for (const path of PATHS)
      expect([path, withoutNew(after[path])]).toEqual([path, withoutNew(before[path])]);
  });
  await fc.assert(property, { seed: 21, numRuns: 8, endOnFailure: true });
});
