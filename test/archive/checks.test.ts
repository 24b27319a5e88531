import { findHints } from '../../src/archive/search/hints.ts';
import { addWebhook } from '../../src/archive/notifications/webhooks.ts';
import { loadDue } from '../../src/store/events/outbox.ts';
import { diff, mail, patchBody, series } from '../support/mail.ts';
import { useServedArchive } from '../support/served-archive.ts';

const site = useServedArchive();
const PORT = '/api/v1/series/port-0@example.org';
const live = (mails, list = 'dev') => site.add(mails, list, true);
const short = (id) => id.split('@')[0];
const resent = (fields = {}) =>
  mail({
    id: 'resent@example.org',
    subject: '[PATCH v2 2/2] port: rework part 2 of the driver',
    date: '3 Mar 2020 10:00:00 +0000',
    parents: ['port-0@example.org', 'port-2@example.org'],
    body: patchBody(diff('src/port-2.c', 'int tbl_size;', 'int ports;')),
    ...fields,
  });
const eventsOf = async (type) => (await site.json(`/api/v1/events?type=${type}`)).items;
const patchesIn = async (type) =>
  (await eventsOf(type)).map(({ data }) => data.patches.map(({ messageId }) => short(messageId)));
const page = async (path) => (await site.call(path)).text();

let token;
beforeEach(async () => void (token = await site.token('ci', 'checks')));
const check = (path, context, state, more = {}) =>
  site.json(`${path}/checks`, { token, body: { context, state, ...more } });
const onPatch = (name) => `/api/v1/messages/${name}@example.org`;

test('a search names a context, a state or both', async () => {
  await live([...series('port'), ...series('link')]);
  await check(PORT, 'build/x86', 'fail');
  await check(onPatch('port-1'), 'build/x86', 'success');
  await check(onPatch('port-1'), 'ci: "unit" tests', 'fail');
  await check(onPatch('link-1'), 'CC=clang', 'success');
  await check(onPatch('link-2'), 'warning', 'pending');
  for (const [q, found] of Object.entries({
    'check:fail': 'port-0 port-1 port-2',
    'check:Build/x86': 'port-0 port-1 port-2',
    'check:build/x86=fail': 'port-0 port-2',
    'check:build/*=success': 'port-1',
    'check:build OR check:build/x8_ OR check:%': '',
    'check:"ci: unit tests"=FAIL': 'port-1',
    'check:"ci: unit tests=success"': '',
    'check:(CC=clang OR "ci: unit tests")': 'link-1 port-1',
    'check:CC=clang=success': 'link-1',
    'check:warning': '',
    'check:warning=any': 'link-2',
    'is:patch -check:build/x86=fail': 'link-1 link-2 port-1',
    'is:series check:CC=clang check:pending': 'link-0',
    'is:series NOT check:"ci: unit tests"': 'link-0',
  }))
    expect([q, (await site.find(q)).map(short).sort().join(' ')]).toEqual([q, found]);
  expect(await findHints(site.store.read, 'check:failed check:build/*')).toMatchObject([
    { message: expect.stringMatching(/no check has the context "failed".*warning, fail/) },
  ]);
});

test('a summary counts no result for a patch that was since resent', async () => {
  const summary = async () => (await site.json(PORT)).checkSummary;
  await live(series('port'));
  expect(await summary()).toBeNull();
  await check(onPatch('port-1'), 'docs', 'success');
  expect(await summary()).toMatchObject({ state: 'pending', untested: [2] });
  await check(PORT, 'build', 'success');
  expect(await summary()).toMatchObject({ state: 'success', untested: [] });

  await live([resent()]);
  const late = await check(PORT, 'build', 'success', {
    patches: ['port-1@example.org', 'port-2@example.org'],
  });
  expect(late.messageIds.map(short)).toEqual(['port-0', 'port-1']);
  await check(PORT, 'style', 'success');
  expect(await summary()).toEqual({
    state: 'pending',
    untested: [],
    contexts: [
      { context: 'build', state: 'pending', outdated: [2] },
      { context: 'docs', state: 'success', outdated: [] },
      { context: 'style', state: 'success', outdated: [] },
    ],
  });
  expect(await page('/dev/')).toContain('CI pending');
  expect(await page('/dev/port-0@example.org/series/')).toMatch(
    /CI pending.*3 contexts: 1 pending, 2 success.*patch 2 was resent.*for build/s,
  );
  await check(onPatch('resent'), 'build', 'warning');
  expect((await summary()).state).toBe('warning');
});

test('a retest is one event with who asked, for the webhooks whose query matches', async () => {
  const lone = series('lone')[0];
  await live([...series('port'), ...series('link'), lone, mail({ id: 'chat@example.org' })]);
  await check(onPatch('port-2'), 'build/x86', 'fail');
  const { id } = await addWebhook(site.store, {
    url: 'https://ci.example.org/',
    query: 'check:build/x86=fail',
  });
  const [max, stranger] = [await site.token('max'), await site.token('eve', 'state', { lists: ['other'] })];
  const ask = async (name, asker, body?, type = 'application/json') => {
    const headers = { authorization: `Bearer ${asker}`, ...(type && { 'content-type': type }) };
    const url = `${site.url}/api/v1/series/${name}@example.org/retest`;
    return (await fetch(url, { method: 'POST', headers, body: body && JSON.stringify(body) })).status;
  };
  expect([
    await ask('port-0', token),
    await ask('port-0', stranger),
    await ask('chat', max),
    await ask('lone-0', max),
    await ask('port-0', max, { contex: 'build' }),
    await ask('port-0', max, { context: 'a\nb' }),
  ]).toEqual([403, 403, 404, 400, 400, 400]);
  expect([
    await ask('port-0', max, undefined, ''),
    await ask('link-0', max),
    await ask('port-2', max, { context: ' build/x86 ' }),
  ]).toEqual([201, 201, 201]);

  const events = await eventsOf('series.retest_requested');
  expect(events.map(({ data }) => data)).toMatchObject([
    { messageId: 'port-0@example.org', by: 'max', context: null, patches: [{}, {}] },
    { messageId: 'link-0@example.org', context: null },
    { messageId: 'port-0@example.org', context: 'build/x86' },
  ]);
  const due = await loadDue(site.store.read, id, Number.MAX_SAFE_INTEGER, 10);
  expect(due.map(({ event }) => event)).toEqual([events[0].id, events[2].id]);
  const last = (await site.json(`${PORT}/history`)).items.at(-1);
  expect(last).toMatchObject({ kind: 'retest', by: 'max', text: 'asked for a retest of build/x86' });
  expect(
    (await site.call(`/api/v1/actions/${last.action}/undo`, { token: max, method: 'POST' })).status,
  ).toBe(400);
});

describe('a resent patch', () => {
  const [cover, first, second] = series('port');
  const review = mail({
    id: 'review@example.org',
    subject: 'Re: it',
    from: 'Bo <bo@example.org>',
    date: '2 Mar 2020 10:00:00 +0000',
    parents: ['port-0@example.org', 'port-2@example.org'],
  });
  const older = resent({ id: 'older@example.org', date: '2 Mar 2020 10:00:00 +0000' });
  const [before, after] = [
    ['port-1', 'port-2'],
    ['port-1', 'resent'],
  ];

  test.each([
    ['after its series', [cover, first, second, resent()]],
    ['before the cover', [second, first, resent(), cover]],
    [
      'again, by another path',
      [cover, first, second, resent(), resent(), resent({ headers: { Received: 'x' } })],
    ],
    ['before an older version', [cover, first, second, resent(), older]],
    [
      'before the review that it answers',
      [cover, first, second, resent({ parents: ['review@example.org'] }), review],
    ],
  ])('updates the series once when it arrives %s', async (_, mails) => {
    for (const each of mails) await live([each]);
    expect(await patchesIn('series.completed')).toEqual([before]);
    expect(await patchesIn('series.updated')).toEqual([after]);
  });

  test('is part of the completed series when it arrives first', async () => {
    for (const each of [resent(), cover, second, first]) await live([each]);
    expect(await patchesIn('series.completed')).toEqual([after]);
    expect(await patchesIn('series.updated')).toEqual([]);
  });

  test("is no update when it is a stranger's, or imported", async () => {
    await live([cover, first, second]);
    await live([resent({ id: 'eve@example.org', from: 'Ada Lovelace <eve@example.org>' })]);
    await site.add([resent()]);
    await live([review]);
    expect(await patchesIn('series.updated')).toEqual([]);
  });
});
