import { createHash } from 'node:crypto';
import { startSession } from '../../src/archive/access/sessions.ts';
import { useArchive } from '../support/archive.ts';
import { diff, mail, patchBody, series } from '../support/mail.ts';
import { servePatchworkApi } from '../support/patchwork.ts';

const archive = useArchive();
const FORM = 'application/x-www-form-urlencoded';
const LONE = mail({
  id: 'lone@example.org',
  subject: '[PATCH net dev] Add 100% of a driver',
  from: 'Bob <Bob@example.org>',
  date: '5 Mar 2020 10:00:00 +0100',
  headers: {
    'List-Id': 'Development <dev.lists.example.org>',
    'List-Post': '<mailto:dev@lists.example.org>',
  },
  body: patchBody(diff('src/lone.c')),
});
const REPLY = mail({
  id: 'reply@example.org',
  subject: 'Re: port',
  parents: ['port-1@example.org'],
  body: 'Why?\n-- \nAda\n',
});

async function serve(env?) {
  await archive.add([...series('port'), LONE, REPLY]);
  return servePatchworkApi(archive.store, env);
}

test('a patch, its series and its comments read as in Patchwork', async () => {
  const { get, patch } = await serve();
  const [lone, first] = [await patch('lone'), await patch('port-1')];
  expect(await get(lone.url)).toMatchObject({
    name: '[net] Add 100% of a driver',
    prefixes: ['net'],
    msgid: '<lone@example.org>',
    date: '2020-03-05T09:00:00',
    submitter: { name: 'Bob', email: 'Bob@example.org' },
    project: { link_name: 'dev', list_id: 'dev.lists.example.org', list_email: 'dev@lists.example.org' },
    headers: { From: 'Bob <Bob@example.org>' },
    diff: expect.stringMatching(/^diff --git/),
    content: expect.not.stringContaining('diff --git'),
    mbox: 'http://localhost/project/dev/patch/lone@example.org/mbox/',
  });
  expect(await get(first.series[0].url)).toMatchObject({
    name: 'port: rework the driver',
    total: 2,
    received_all: true,
    cover_letter: { msgid: '<port-0@example.org>' },
    patches: [{ id: first.id }, { name: '[v1,2/2] port: rework part 2 of the driver' }],
  });
  expect(await get(first.comments)).toMatchObject([{ content: 'Why?', addressed: null }]);
});

test('the hash leaves out folders, line numbers and all that is no line of the diff', async () => {
  const body =
    'diff -u old/f.c new/f.c\n--- old/f.c\t2020\n+++ new/f.c\t2020\n@@ -7 +7,2 @@ main()\n one\n+two\n-- \n2.20\n';
  await archive.add([mail({ id: 'h@example.org', subject: '[PATCH] h', body })]);
  const { names } = await servePatchworkApi(archive.store);
  const hash = createHash('sha1').update('--- a/f.c\n+++ b/f.c\n@@ -1 +2 @@\n one\n+two\n').digest('hex');
  expect(await names(`patches/?hash=${hash.toUpperCase()}`)).toEqual(['h']);
});

test('filters, orders and pages', async () => {
  const { call, get, names, patch } = await serve();
  const [lone, first, [user]] = [await patch('lone'), await patch('port-1'), await get('users/')];
  await call('PATCH', first.url, { state: 'Under Review', archived: 'True', delegate: user.id });
  for (const [query, expected] of Object.entries({
    'state=1&state=under-review': 'port-1 port-2 lone',
    'state=Under+Review': 'port-1',
    'state=done': '',
    'archived=False&project=DEV': 'port-2 lone',
    [`project=${lone.project.id}&submitter=${lone.submitter.id}`]: 'lone',
    'project=other': '',
    'submitter=BOB@example.org': 'lone',
    'delegate=maint': 'port-1',
    [`series=${first.series[0].id}&order=-date`]: 'port-2 port-1',
    'q=REWORK+2/2': 'port-2',
    'q=%25': 'lone',
    'q=%00&msgid=%00': '',
    'since=2020-03-01T10:00:02&before=2020-03-05T10:00:00+01:00': 'port-2',
    'since=yesterday': '',
    'order=-state,-submitter,colour': 'port-1 lone port-2',
    'order=delegate,archived,project,name&state=': 'lone port-2 port-1',
    'per_page=2&page=last': 'lone',
  }))
    expect([query, (await names(`patches?${query}`)).join(' ')]).toEqual([query, expected]);
  expect(await names(`covers/?series=${first.series[0].id}&order=name&q=port`)).toEqual(['port-0']);
  expect(await get('series/?q=driver&order=received_total,name')).toMatchObject([{ total: 1 }, { total: 2 }]);
  expect(await get('people/?q=example&order=-name')).toMatchObject([
    { name: 'Bob', user: null },
    { user: { id: user.id } },
  ]);

  const link = (page, rel) => `<http://localhost/api/1.1/patches/?page=${page}&per_page=1>; rel="${rel}"`;
  expect(
    (await call('GET', '1.1/patches/?per_page=1&page=2')).headers.link.replace(/cursor=[\w-]+&/, ''),
  ).toBe([link(3, 'next'), link(1, 'prev'), link(1, 'first'), link(3, 'last')].join(', '));
  for (const page of ['0', '2', 'x'])
    expect(await get(`patches/?page=${page}`)).toEqual({ detail: 'Invalid page.' });
});

test('a write changes all or nothing, and shows in our own API', async () => {
  const { call, get, patch } = await serve();
  const [lone, first, second] = [await patch('lone'), await patch('port-1'), await patch('port-2')];
  expect((await call('PATCH', lone.url, { state: 'rejected', archived: 'maybe' })).json()).toEqual({
    archived: ['expected true or false, got "maybe"'],
  });
  await call('PUT', lone.url, { ...lone, commit_ref: 'abc123' });
  expect(await get('v1/messages/lone@example.org/state')).toMatchObject({ state: 'new', history: [] });
  await call('PATCH', lone.url, { state: 3, related: [first.id] });
  expect(await get('v1/messages/lone@example.org/state')).toMatchObject({
    state: 'accepted',
    history: [{ by: 'maint' }],
  });
  expect(await patch('lone')).toMatchObject({ commit_ref: 'abc123', related: [{ id: first.id }] });

  await archive.add(series('more', { count: 1 }));
  await call('PATCH', second.url, { related: [(await patch('more-1')).id] });
  expect((await call('PATCH', second.url, { state: 'rfc', related: [lone.id] })).statusCode).toBe(409);
  expect((await patch('port-2')).state).toBe('new');

  const [comment] = await get(first.comments);
  expect((await call('PATCH', comment.url, { addressed: false })).json().addressed).toBe(false);
  await call('POST', first.checks, { state: 'fail', context: 'build' });
  const check = (await call('POST', first.checks, { state: 'warning', context: 'build' })).json();
  expect([(await patch('port-1')).check, await get(check.url)]).toEqual(['warning', check]);
  expect(await get(`${first.checks}?state=warning&user=maint&context=build`)).toEqual([check]);
  expect(
    (await call('POST', first.checks, { state: 'fail', target_url: 'javascript:x()' })).json(),
  ).toHaveProperty('target_url');
});

test("forms and Basic can write, but a browser's login and session cannot", async () => {
  const { server, call, patch, tokenFor } = await serve();
  const { url, checks } = await patch('lone');
  const secret = (await tokenFor('grace', ['read', 'state', 'checks'])).slice('Token '.length);
  const basic = { authorization: `Basic ${btoa(`grace:${secret}`)}`, 'content-type': FORM };
  expect((await call('PATCH', url, 'state=rfc&archived=True&delegate=', basic)).json()).toMatchObject({
    state: 'rfc',
    archived: true,
  });
  const multipart = '--b\r\nContent-Disposition: form-data; name="state"\r\n\r\nsuccess\r\n--b--\r\n';
  const posted = await call('POST', checks, multipart, {
    ...basic,
    'content-type': 'multipart/form-data; boundary=b',
  });
  expect(posted.json()).toMatchObject({ context: 'default', user: { username: 'grace' } });

  expect(
    (await call('POST', checks, 'state=fail', { ...basic, origin: 'https://other.example.org' })).statusCode,
  ).toBe(403);
  const cookie = `patchtrail_session=${await startSession(archive.store, secret)}`;
  expect((await server.inject({ url: '/dev/', headers: { cookie } })).body).toContain('grace');
  expect((await call('POST', checks, { state: 'fail' }, { cookie })).statusCode).toBe(403);
});

test('a patch on two lists is in both projects, and a limited token writes in its own alone', async () => {
  const { call, get, patch, tokenFor } = await serve();
  await archive.add([LONE], 'net');
  const [here, there] = [await patch('lone'), await patch('lone', 'net')];
  expect([here.id === there.id, here.series[0].id === there.series[0].id]).toEqual([false, false]);
  const headers = { authorization: await tokenFor('netdev', ['state', 'checks'], { lists: ['net'] }) };
  const [comment] = await get((await patch('port-1')).comments);
  for (const [method, url] of [
    ['PATCH', here.url],
    ['POST', here.checks],
    ['PATCH', here.project.url],
    ['PATCH', comment.url],
    ['PATCH', (await get('users/'))[0].url],
  ])
    expect((await call(method, url, { state: method === 'POST' ? 'fail' : 'rfc' }, headers)).statusCode).toBe(
      403,
    );
  await call('PATCH', there.url, { state: 'deferred', archived: true }, headers);
  expect(await get('patches/?msgid=lone@example.org')).toMatchObject([
    { state: 'deferred', archived: false },
    { state: 'deferred', archived: true },
  ]);
});

test('a private archive and the rate limit hold', async () => {
  const { server, call } = await serve({ PATCHTRAIL_PRIVATE: 'true', PATCHTRAIL_RATE_LIMIT: '1' });
  expect([
    (await call('GET', 'patches/', undefined, {})).statusCode,
    (await call('GET', 'patches/')).statusCode,
  ]).toEqual([401, 200]);
  const ask = async (url) => (await server.inject({ url, remoteAddress: '192.0.2.1' })).statusCode;
  expect([await ask('/api/patches/'), await ask('/api/1.2/series')]).toEqual([401, 429]);
});

test('a mail that asks to be ignored is archived, and is in neither the queue nor the API', async () => {
  await archive.add(series('quiet', { headers: { 'X-Patchwork-Hint': 'Ignore' } }));
  const { get } = await servePatchworkApi(archive.store);
  expect([(await archive.find('quiet')).length, await archive.find('is:open')]).toEqual([3, []]);
  expect([await get('patches/'), await get('covers/'), await get('series/')]).toEqual([[], [], []]);
});

test('lists named project, patch and series keep their pages', async () => {
  for (const list of ['project', 'patch', 'series']) await archive.add([LONE], list);
  const { server } = await servePatchworkApi(archive.store);
  for (const list of ['project', 'patch', 'series'])
    for (const page of ['', 'lone@example.org/', 'lone@example.org/raw', 'new.atom'])
      expect([list, page, (await server.inject(`/${list}/${page}`)).statusCode]).toEqual([list, page, 200]);
});

test('a pull request is a patch in a series of its own', async () => {
  const pull = (id) =>
    mail({
      id,
      subject: '[GIT PULL] fixes',
      body: 'Please pull from:\n\n  git://example.org/dev.git fixes\n',
    });
  await archive.add([pull('one@example.org'), pull('two@example.org')], 'dev', true);
  const { call, get, names, patch } = await servePatchworkApi(archive.store);
  const {
    id,
    pull_url,
    series: [own],
  } = await patch('one');
  expect(pull_url).toBe('git://example.org/dev.git fixes');
  expect(await get('series/')).toMatchObject([{ id: own.id, received_all: true, patches: [{ id }] }, {}]);
  expect(await names(`patches/?series=${own.id}`)).toEqual(['one']);
  expect((await call('GET', own.mbox)).body).toContain(`X-Patchwork-Id: ${id}`);
  expect(await get('events/?category=series-completed')).toHaveLength(2);
});
