import { authenticate, createToken } from '../../src/archive/access/tokens.ts';
import {
  describeBundle,
  hashPatches,
  loadBundlePatches,
  summariseBundles,
} from '../../src/archive/bundles/read.ts';
import { findBundlesFor, selectPatches } from '../../src/archive/bundles/selection.ts';
import { createBundle, deleteBundle, updateBundle } from '../../src/archive/bundles/write.ts';
import { useArchive } from '../support/archive.ts';
import { cookiesOf, csrfOf, serveForms } from '../support/forms.ts';
import { diff, mail, patchBody, series } from '../support/mail.ts';

const archive = useArchive();
const id = (name) => `${name}@example.org`;
const ALL = ['port-1', 'port-2', 'lane-1', 'lane-2'].map(id);
const single = (name, date?) =>
  mail({
    id: id(name),
    subject: `[PATCH] ${name}: fix it`,
    body: patchBody(diff(`${name}.c`)),
    ...(date && { date }),
  });
const user = async (name, options = {}) =>
  authenticate(archive.store.read, (await createToken(archive.store, name, ['state'], options)).token);
const change = async (what, by = max) =>
  (await describeBundle(archive.store.read, await updateBundle(archive.store, bundle.id, what, by))).patches;
let [max, bundle] = [] as any[];

beforeEach(async () => {
  await archive.add([...series('port'), ...series('lane')]);
  max = await user('max');
  bundle = await createBundle(archive.store, { name: 'next', patches: ALL, public: true }, max);
});

test('a move gives the named patches their position, and keeps every other in its order', async () => {
  let [seed, order] = [25, ALL];
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  for (let step = 0; step < 30; step++) {
    const patches = ALL.filter(() => below(2));
    const move = { patches, position: 1 + below(6) };
    const moved = order.filter((each) => patches.includes(each));
    const others = order.filter((each) => !patches.includes(each));
    order = await change({ move });
    const start = Math.min(move.position - 1, others.length);
    expect(order.slice(start, start + moved.length)).toEqual(moved);
    expect(order.toSpliced(start, moved.length)).toEqual(others);
    expect(await change({ move })).toEqual(order);
  }
});

test('a move or a deletion from an old view neither brings a patch back nor loses one', async () => {
  await change({ remove: [id('lane-0')] });
  const seen = hashPatches(await loadBundlePatches(archive.store.read, [bundle.id]));
  await expect(change({ move: { patches: [id('lane-1')], position: 1 } })).rejects.toThrow(
    'is not in the bundle',
  );
  await expect(change({ move: { patches: [], position: 0 } })).rejects.toThrow(
    'position of 1 or more, got 0',
  );
  await expect(change({ move: { patches: ALL, position: 1 } }, await user('eve'))).rejects.toThrow(
    'belongs to max',
  );
  expect((await updateBundle(archive.store, bundle.id, { add: ALL.slice(0, 3) }, max)).added).toBe(1);
  await expect(deleteBundle(archive.store, bundle.id, max, seen)).rejects.toThrow('have changed');
  expect(await summariseBundles(archive.store.read, [bundle])).toMatchObject([{ patchCount: 3 }]);
});

test('chosen rows come oldest first and in the order of their series, for the bundles of their list', async () => {
  await archive.add([single('early', '1 Jan 2001 10:00:00 +0000')]);
  await archive.add([single('far')], 'net');
  const db = archive.store.read;
  const select = (...names) =>
    selectPatches(
      db,
      names.map((name) => ({ messageId: id(name), wholeSeries: false })),
    );
  const patches = await select('port-2', 'port-1', 'early', 'port-0');
  expect(patches.map(({ message_id }) => message_id)).toEqual(['early', 'port-1', 'port-2'].map(id));
  expect(await findBundlesFor(db, patches, max)).toMatchObject({ bundles: [{ name: 'next' }] });
  expect(await findBundlesFor(db, await select('far'), max)).toEqual({ lists: ['net'], bundles: [] });
  await expect(findBundlesFor(db, await select('far', 'early'), max)).rejects.toThrow('patches of one list');
  await expect(findBundlesFor(db, patches, await user('ned', { lists: ['net'] }))).rejects.toThrow(
    'only on net',
  );
});

test('each form of a bundle needs the CSRF token, the owner and, in a private archive, the scope to read', async () => {
  const fields = {
    bundle: bundle.id,
    mail: ALL[0],
    name: 'taken',
    list: bundle.list,
    remove: true,
    patchesHash: '',
  };
  async function statuses(name, scopes, paths, { env = {}, hasCsrf = true } = {}) {
    const site = await serveForms(archive.store, env);
    const cookies = cookiesOf(await site.signIn((await createToken(archive.store, name, scopes)).token));
    const _csrf = hasCsrf ? csrfOf(await site.get('/_/account', cookies)) : '';
    const answers = paths.map((path) => site.post(`/_/bundle/${path}`, { ...fields, _csrf }, cookies));
    return [...new Set((await Promise.all(answers)).map(({ statusCode }) => statusCode))];
  }
  const changes = ['add', 'arrange', 'change', 'delete'];
  const all = ['choose', 'create', ...changes];
  expect(await statuses('ada', ['state'], ['choose'])).toEqual([200]);
  expect(await statuses('ben', ['state'], all, { hasCsrf: false })).toEqual([403]);
  expect(await statuses('eli', ['read'], all)).toEqual([403]);
  expect(await statuses('eve', ['state'], changes)).toEqual([403]);
  expect(await statuses('ned', ['state'], all, { env: { PATCHTRAIL_PRIVATE: 'true' } })).toEqual([403]);
  expect(await change({})).toEqual(ALL);
});
