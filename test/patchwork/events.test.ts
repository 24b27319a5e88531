import { jest } from '@jest/globals';
import fc from 'fast-check';
import { reindex } from '../../src/archive/admin/reindex.ts';
import { removeMail } from '../../src/archive/admin/remove.ts';
import { expireEvents } from '../../src/archive/events/retention.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { addCheck } from '../../src/archive/tracking/checks.ts';
import { triage } from '../../src/archive/tracking/triage.ts';
import { diff, mail, patchBody, series } from '../support/mail.ts';
import { useServedArchive } from '../support/served-archive.ts';

const site = useServedArchive();
afterEach(() => void jest.restoreAllMocks());

const live = (mails, list = 'dev') => site.add(mails, list, true);
const events = (query = '') => site.json(`/api/1.3/events/?order=date&per_page=250&${query}`);
const short = ({ msgid }) => msgid.replace(/^<|@.*/g, '');
const describeEvent = ({ category, payload: { patch, cover, comment } }) =>
  [category, ...[patch, cover, comment].filter(Boolean).map(short)].join(' ');
const told = async (query?) => (await events(query)).map(describeEvent);
const replyTo = (id, ...parents) =>
  mail({
    id: `${id}@example.org`,
    subject: 'Re: [PATCH] port',
    parents: parents.map((at) => `${at}@example.org`),
  });
const target = { messageId: 'port-1@example.org', wholeSeries: false };

test('a patch is completed once those before it are there, and a late cover repeats nothing', async () => {
  const [cover, first, second] = series('port');
  for (const each of [second, first, cover, replyTo('note', 'port-0')]) await live([each]);
  expect(await told()).toEqual([
    'series-created',
    'patch-created port-2',
    'patch-created port-1',
    'patch-completed port-1',
    'patch-completed port-2',
    'series-completed',
    'cover-created port-0',
    'cover-comment-created port-0 note',
  ]);
  const [{ id }] = await site.json('/api/series/');
  expect((await events('category=series-created'))[0].payload.series.id).toBe(id);
});

test('pollers by date and by id see each event once, in any order of arrival on two lists', async () => {
  const arrivals = [...Array(12).keys()];
  const orders = fc.sample(fc.shuffledSubarray(arrivals, { minLength: 12 }), { seed: 7, numRuns: 3 });
  let [since, lastId] = ['2000-01-01T00:00:00', 0];
  for (const [run, order] of orders.entries()) {
    const name = `run${run}`;
    const mails = [
      ...series(name, { count: 3, headers: { From: `${name}@example.org` } }),
      replyTo(`${name}-a`, `${name}-0`, `${name}-2`),
      replyTo(`${name}-b`, `${name}-0`, `${name}-2`, `${name}-a`),
    ];
    const [byDate, byId] = [[], []];
    for (const at of order) {
      await live([mails[at % 6]], at < 6 ? 'dev' : 'net');
      const page = await events(`since=${since}`);
      byDate.push(...page);
      // This poller keeps only milliseconds, and goes on from the next.
      if (page.length > 0) since = new Date(Date.parse(`${page.at(-1).date}Z`) + 1).toISOString();
      const newer = (await site.json('/api/events/')).filter(({ id }) => id > lastId).reverse();
      byId.push(...newer);
      lastId = newer.at(-1)?.id ?? lastId;
    }
    expect(byId.map(({ id }) => id)).toEqual(byDate.map(({ id }) => id));
    for (const list of ['dev', 'net']) {
      const own = byDate.filter(({ project }) => project.link_name === list);
      expect(own.map(describeEvent).sort()).toEqual([
        `cover-created ${name}-0`,
        ...['a', 'b'].map((note) => `patch-comment-created ${name}-2 ${name}-${note}`),
        ...[1, 2, 3].map((at) => `patch-completed ${name}-${at}`),
        ...[1, 2, 3].map((at) => `patch-created ${name}-${at}`),
        'series-completed',
        'series-created',
      ]);
      expect(new Set(own.flatMap(({ payload }) => payload.series?.id ?? [])).size).toBe(1);
    }
  }
});

test('a series is completed in a project only when that has all its patches', async () => {
  const mails = series('port');
  await live(mails);
  await live(mails.slice(0, 2), 'net');
  expect(await told('category=series-completed&project=net')).toEqual([]);
  await live(mails, 'net');
  expect(await told('category=series-completed&project=net')).toHaveLength(1);
});

test('old mail is no news, even when it comes again, but the patch that completes its series is', async () => {
  const [cover, first, second] = series('port');
  await site.add([cover, second]);
  await live([Buffer.concat([Buffer.from('X-Relay: 2\n'), second])]);
  expect(await told()).toEqual([]);
  await live([first]);
  expect(await told()).toEqual([
    'patch-created port-1',
    'patch-completed port-1',
    'patch-completed port-2',
    'series-completed',
  ]);
});

test('a pull request is a whole series, and a reply that outran it is told once', async () => {
  const body = 'Please pull from:\n\n  git://example.org/dev.git fixes\n';
  await live([replyTo('note', 'pull')]);
  await live([mail({ id: 'pull@example.org', subject: '[GIT PULL] fixes', body })]);
  await live([replyTo('more', 'pull', 'note')]);
  expect(await told()).toEqual([
    'series-created',
    'patch-created pull',
    'patch-completed pull',
    'series-completed',
    'patch-comment-created pull note',
    'patch-comment-created pull more',
  ]);
});

test('a mail that asks to be ignored causes no event', async () => {
  await live(series('port', { headers: { 'X-Patchwork-Hint': 'ignore' } }));
  expect(await told()).toEqual([]);
});

test('neither expiry nor a reindex makes an event come again', async () => {
  const [cover, ...patches] = series('port');
  await live(patches);
  const lastId = (await events()).at(-1).id;
  await expireEvents(site.store, Date.now() + 60_000);
  await reindex(site.store, extract);
  const resent = mail({
    id: 'resent@example.org',
    subject: '[PATCH v2 2/2] port: rework part 2 of the driver',
    parents: ['port-0@example.org', 'port-2@example.org'],
    body: patchBody(diff('src/port-2.c')),
  });
  await live([cover, resent]);
  expect(await told()).toEqual([
    'cover-created port-0',
    'patch-created resent',
    'patch-completed resent',
    'patch-state-changed port-2',
  ]);
  expect((await events())[0].id).toBeGreaterThan(lastId);
});

test("dates rise with ids when writers run at once, or when a writer's clock is behind", async () => {
  await Promise.all(
    ['a', 'b', 'c'].map((name) => live(series(name, { headers: { From: `${name}@example.org` } }))),
  );
  jest.spyOn(Date, 'now').mockReturnValue(Date.now() - 60_000);
  await live(series('port'));
  const all = await events();
  expect(all).toHaveLength(4 * 7);
  expect(all.map(({ date }) => date)).toEqual([...new Set<string>(all.map(({ date }) => date))].sort());
  expect(all.map(({ id }) => id)).toEqual(all.map(({ id }) => id).sort((a, b) => a - b));
  expect(await events(`since=${all[3].date}&before=${all[5].date}`)).toEqual(all.slice(3, 5));
});

test.each(['date', '-date'])(
  'next links in the order %s hold while events come and expire',
  async (order) => {
    await live(series('port'));
    const expiry = Date.parse(`${(await events()).at(-1).date}Z`) + 1;
    await live(series('link', { count: 4, headers: { From: 'bo@example.org' } }));
    const wanted = (await site.json(`/api/events/?order=${order}`)).map(({ id }) => id);
    const seen = [];
    for (let url = `/api/events/?order=${order}&per_page=7`; url;) {
      const response = await site.call(url);
      seen.push(...(await response.json()).map(({ id }) => id));
      if (order === 'date') await expireEvents(site.store, expiry);
      else await live([replyTo(`note${seen.length}`, 'port-1')]);
      url = /^<([^>]*)>; rel="next"/.exec(response.headers.get('link'))?.[1];
    }
    expect(seen).toEqual(wanted);
  },
);

test('states, delegates, checks and relations are told with who set them', async () => {
  await site.add([...series('port'), ...series('link', { headers: { From: 'bo@example.org' } })]);
  const token = await site.token('max');
  const [patch, other] = [await site.patch('port-1@example.org'), await site.patch('link-1@example.org')];
  await triage(site.store, [target], { state: 'rejected', delegate: 'max', by: 'operator' });
  for (const state of ['pending', 'fail'] as const)
    await addCheck(site.store, target, { context: 'build', state }, 'ci');
  await site.call(patch.url, { token, method: 'PATCH', body: { related: [other.id] } });

  expect(await events(`patch=${patch.id}`)).toMatchObject([
    { payload: { previous_delegate: null, current_delegate: { username: 'max' } } },
    { actor: { username: 'operator' }, payload: { previous_state: 'new', current_state: 'rejected' } },
    { actor: { username: 'ci' }, payload: { check: { state: 'pending' } } },
    { payload: { patch: { id: patch.id }, check: { state: 'fail', context: 'build' } } },
    { category: 'patch-relation-changed', actor: { username: 'max' }, payload: { previous_relation: null } },
  ]);
  expect(await told('actor=ci')).toEqual(['check-created port-1', 'check-created port-1']);
  expect((await site.json('/api/1.1/events/'))[0]).not.toHaveProperty('actor');
});

test('filters name a series, a patch, a cover, a project and categories', async () => {
  await live([...series('port'), replyTo('note', 'port-0', 'port-1')]);
  await live(series('link', { headers: { From: 'bo@example.org' } }), 'net');
  const patch = await site.patch('port-1@example.org');
  const [cover] = await site.json('/api/covers/?project=dev');
  expect(await told(`series=${patch.series[0].id}`)).toEqual([
    'series-created',
    'patch-completed port-1',
    'patch-completed port-2',
    'series-completed',
  ]);
  expect(await told(`patch=${patch.id}&category=patch-created&category=patch-comment-created`)).toEqual([
    'patch-created port-1',
    'patch-comment-created port-1 note',
  ]);
  expect(await told(`cover=${cover.id}&project=${patch.project.id}`)).toEqual(['cover-created port-0']);
  for (const query of ['project=none', 'series=5', 'category=patch-eaten', `patch=${patch.id}&project=net`])
    expect(await told(query)).toEqual([]);
  expect(await site.json('/api/1.2/events/?category=patch-comment-created')).toEqual([]);
});

test('removing a mail removes its events', async () => {
  await live([...series('port'), replyTo('note', 'port-0', 'port-1')]);
  await removeMail(site.store, ['note@example.org', 'port-2@example.org']);
  const rows = await site.store.read.selectFrom('patchwork_events').selectAll().execute();
  expect(JSON.stringify(rows)).not.toMatch(/note@|port-2@/);
  expect(await told()).toContain('patch-created port-1');
});
