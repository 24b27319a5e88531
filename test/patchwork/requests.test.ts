import { useArchive } from '../support/archive.ts';
import { series } from '../support/mail.ts';
import { servePatchworkApi } from '../support/patchwork.ts';

const archive = useArchive();

async function serve(env?) {
  await archive.add(series('port', { count: 4 }));
  const api = await servePatchworkApi(archive.store, env);
  return { ...api, patches: await api.get('patches/') };
}

test('a token that may not read a private archive cannot read it through a change', async () => {
  const { call, tokenFor, patches } = await serve({ PATCHTRAIL_PRIVATE: 'true' });
  const [{ url, checks }] = patches;
  const headers = { authorization: await tokenFor('hook', ['state', 'checks']) };
  const refused = await call('PATCH', url, {}, headers);
  expect([refused.statusCode, refused.json()]).toEqual([403, { detail: 'the token lacks the scope "read"' }]);
  expect((await call('POST', checks, { state: 'fail' }, headers)).statusCode).toBe(201);
  const reader = { authorization: await tokenFor('grace', ['read', 'state']) };
  expect((await call('PATCH', url, {}, reader)).statusCode).toBe(200);
});

test('an answer can be changed and sent back, with its delegate and its patches', async () => {
  const { call, get, patches } = await serve();
  const [[first, second], [user]] = [patches, await get('users/')];
  const patch = (await call('PATCH', first.url, { delegate: user.id, related: [second.id] })).json();
  const accepted = { ...patch, state: 'accepted' };
  expect((await call('PUT', first.url, accepted)).json()).toEqual(accepted);
  const bundle = (await call('POST', 'bundles/', { name: 'next', patches: [second.id, first.id] })).json();
  const renamed = (await call('PUT', bundle.url, { ...bundle, name: 'fixes' })).json();
  expect(renamed).toMatchObject({ name: 'fixes', patches: bundle.patches });
});

test('JSON that is sent as a form is refused, and not passed over', async () => {
  const { call, tokenFor, patches } = await serve();
  const answer = await call('PATCH', patches[0].url, '{"state": "accepted"}', {
    authorization: await tokenFor('hook', ['state']),
    'content-type': 'application/x-www-form-urlencoded',
  });
  expect([answer.statusCode, answer.json().detail]).toEqual([400, expect.stringContaining('got JSON')]);
});

test('a patch that was left alone in its group can join another', async () => {
  const { call, patches } = await serve();
  const [alone, leaver, third, fourth] = patches;
  await call('PATCH', alone.url, { related: [leaver.id] });
  await call('PATCH', third.url, { related: [fourth.id] });
  await call('PATCH', leaver.url, { related: [] });
  const { related } = (await call('PATCH', alone.url, { related: [third.id] })).json();
  expect(related.map(({ id }) => id).sort()).toEqual([third.id, fourth.id]);
});

test('a time needs no leading zeros, and a series is found by the date and sender of its late cover', async () => {
  const [cover, ...parts] = series('late', { version: 2 });
  await archive.add(parts);
  await archive.add([cover]);
  const { get, names } = await serve();
  expect(await names('patches/?since=2020-3-2T10:0:2')).toEqual(['late-v2-2']);
  const found = async (filters) => (await get(`series/?${filters}`)).map(({ name }) => name);
  expect(await found('since=2020-03-02T10:00:00&submitter=ada@example.org')).toEqual([
    'late: rework the driver',
  ]);
  expect(await found('since=2020-03-02T10:00:01')).toEqual([]);
});
