import { reindex } from '../../src/archive/admin/reindex.ts';
import { removeMail } from '../../src/archive/admin/remove.ts';
import { adoptBundle } from '../../src/patchwork/migrate/adopt-bundle.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { mail, series } from '../support/mail.ts';
import { messageIdsIn, useServedArchive } from '../support/served-archive.ts';

const site = useServedArchive();
const [PORT_1, PORT_2, LINK_1] = ['port-1@example.org', 'port-2@example.org', 'link-1@example.org'];
let token;

beforeEach(async () => {
  await site.add([...series('port'), ...series('link', { count: 1 }), mail({ id: 'hello@example.org' })]);
  await site.add(series('net', { count: 1 }), 'net');
  token = await site.token('max');
});

const create = (body, by = token) =>
  site.json('/api/v1/bundles', { token: by, body: { name: 'next', ...body } });
const change = (id, body, by = token) =>
  site.json(`/api/v1/bundles/${id}`, { token: by, method: 'PATCH', body });

test('a bundle keeps its order through changes, a reindex and a removal', async () => {
  const { id, ...made } = await create({ patches: [LINK_1, '<port-0@example.org>', PORT_1], public: true });
  expect(made).toMatchObject({ list: 'dev', owner: 'max', patches: [LINK_1, PORT_1, PORT_2] });
  await change(id, { remove: [LINK_1] });
  await change(id, { add: [LINK_1], name: 'fixes' });
  await reindex(site.store, extract);
  for (const path of [
    `/api/v1/bundles/${id}/mbox`,
    `/dev/_/bundles/${id}/bundle.mbox`,
    '/bundle/max/fixes/mbox/',
  ])
    expect(messageIdsIn(await (await site.call(path)).text())).toEqual([PORT_1, PORT_2, LINK_1]);

  await removeMail(site.store, [PORT_2]);
  expect((await site.json('/api/v1/bundles?list=dev')).items).toMatchObject([{ patches: [PORT_1, LINK_1] }]);
  expect(await site.store.read.selectFrom('bundle_patches').selectAll().execute()).toHaveLength(2);
  expect((await site.call(`/api/v1/bundles/${id}`, { token, method: 'DELETE' })).status).toBe(204);
  expect((await create({ list: 'dev' })).id).toBeGreaterThan(id);
});

test("a private bundle is its owner's alone, at every address", async () => {
  const { id } = await create({ patches: [PORT_1] });
  const other = await site.token('eve');
  const one = ['', '/mbox'].map((end) => `/api/v1/bundles/${id}${end}`);
  one.push(
    `/api/bundles/${id}/`,
    `/dev/_/bundles/${id}`,
    `/dev/_/bundles/${id}/bundle.mbox`,
    '/bundle/max/next/mbox/',
  );
  const statusOf = async (path, by?) => (await site.call(path, { token: by })).status;
  for (const path of one)
    expect([path, await statusOf(path), await statusOf(path, other), await statusOf(path, token)]).toEqual([
      path,
      404,
      404,
      200,
    ]);
  for (const path of ['/api/v1/bundles', '/api/bundles/', '/all/_/bundles']) {
    expect(await (await site.call(path, { token: other })).text()).not.toContain(String(id));
    expect(await (await site.call(path, { token })).text()).toContain(String(id));
  }
});

test('only its owner or an admin changes a bundle, and only on the lists of the token', async () => {
  const { id } = await create({ patches: [PORT_1], public: true });
  expect((await change(id, { name: 'mine' }, await site.token('eve'))).error.status).toBe(403);
  expect((await change(id, { name: 'tidy' }, await site.token('root', 'admin'))).name).toBe('tidy');
  const limited = await site.token('ned', 'state', { lists: ['net'] });
  expect((await create({ patches: [PORT_1] }, limited)).error.status).toBe(403);
  expect((await create({ patches: [PORT_1] }, await site.token('ci', 'checks'))).error.status).toBe(403);

  await site.add(series('port'), 'net');
  expect((await create({ patches: [PORT_1] }, limited)).list).toBe('net');
  expect((await create({ patches: [PORT_1] })).error.message).toMatch(/dev and net; name the list/);
});

test('a bad bundle is refused with its cause', async () => {
  await create({ name: 'taken', list: 'dev' });
  for (const [body, message] of [
    [{ name: ' ', list: 'dev' }, /name is empty/],
    [{ name: 'x'.repeat(51), list: 'dev' }, /longer than 50/],
    [{ name: 'taken', list: 'dev' }, /already has a bundle named "taken"/],
    [{ patches: [PORT_1, 'net-1@example.org'] }, /<net-1@example.org> is not on dev/],
    [{ patches: ['hello@example.org'] }, /of the kind "other"/],
    [{ patches: ['none@example.org'] }, /no mail with the Message-ID/],
    [{ list: 'all' }, /one list/],
    [{}, /a patch or a list/],
  ])
    expect((await create(body)).error.message).toMatch(message);
});

test('its page shows its name as text, and its patches in order', async () => {
  const name = '<b>fixes/6.1</b>';
  const { id } = await create({ name, patches: [PORT_2, PORT_1], public: true });
  const { web_url } = await site.json(`/api/1.2/bundles/${id}/`);
  const page = await (await fetch(web_url)).text();
  expect(page).not.toContain(name);
  expect(page).toMatch(/&lt;b>fixes.*rework part 2.*rework part 1.*bundle\.mbox \| git am/s);
});

test("Patchwork's routes write, filter and order the same bundles", async () => {
  const [first, second, net] = [
    await site.patch(PORT_1),
    await site.patch(PORT_2),
    await site.patch('net-1@example.org', 'net'),
  ];
  const post = (body, version = '1.2') => site.call(`/api/${version}/bundles/`, { token, body });
  const made = await post({ name: 'next', patches: [second.id, first.id], public: true });
  const bundle = await made.json();
  expect([made.status, bundle.patches.map(({ id }) => id)]).toEqual([201, [second.id, first.id]]);
  await post({ name: 'Fixes', patches: [net.id] });

  for (const patches of [[], [5], [first.id, net.id]])
    expect(await (await post({ name: 'bad', patches })).json()).toEqual({ patches: [expect.any(String)] });
  expect(await (await post({ name: 'next', patches: [first.id] })).json()).toHaveProperty('name');
  expect((await post({ name: 'old', patches: [first.id] }, '1.1')).ok).toBe(false);
  expect((await site.call(bundle.url, { token, method: 'PUT', body: { public: false } })).status).toBe(400);

  const names = async (query) =>
    (await site.json(`/api/bundles/?${query}`, { token })).map(({ name }) => name);
  expect(await names('order=name')).toEqual(['Fixes', 'next']);
  expect(await names(`owner=${bundle.owner.id}&public=True`)).toEqual(['next']);
  expect(await names('owner=max&project=net&q=fix')).toEqual(['Fixes']);
  expect(await names('owner=eve')).toEqual([]);
});

test('an adopted bundle keeps its id, and adopting it again changes nothing', async () => {
  const bundle = { id: 7, list: 'dev', owner: 'gone', name: 'old', public: true, patches: [PORT_2, PORT_1] };
  expect(await adoptBundle(site.store, bundle)).toEqual({ id: 7, isChanged: true });
  expect(await adoptBundle(site.store, bundle)).toEqual({ id: 7, isChanged: false });
  expect(await adoptBundle(site.store, { ...bundle, name: 'new' })).toEqual({ id: 7, isChanged: true });
  expect((await adoptBundle(site.store, { ...bundle, owner: 'other' })).id).not.toBe(7);
  expect(await site.json('/api/bundles/7/')).toMatchObject({ name: 'new', owner: { username: 'gone' } });
});
