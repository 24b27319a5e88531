import { BOB, reply, series } from '../assemble/traffic.ts';
import { patchtrail } from '../support/cli.ts';
import { useServedArchive } from '../support/served-archive.ts';

const site = useServedArchive();
const CONFIRMATIONS = '/api/v1/messages/r@example.org/confirmations';
const page = async (path, cookie = '') =>
  (await fetch(new URL(path, site.url), { headers: { cookie } })).text();
const reviews = async () => (await site.json('/api/v1/messages/s1@example.org')).reviews;
const isInMbox = async () =>
  (await page('/api/v1/series/s0@example.org/mbox')).includes(`Reviewed-by: ${BOB}`);

beforeEach(() =>
  site.add([
    ...series('s', ['a', 'b']),
    reply('r', 's0', `Reviewed-by: ${BOB}`, { from: 'Bob Kahn <bob@home.example.org>' }),
  ]),
);

test('the API shows a review as unconfirmed, and confirms it with a token', async () => {
  expect(await reviews()).toMatchObject([{ confirmation: 'unconfirmed', sender: 'bob@home.example.org' }]);
  const body = { verdict: 'confirmed' };
  expect((await site.call(CONFIRMATIONS, { body })).status).toBe(401);
  expect(await isInMbox()).toBe(false);

  const token = await site.token('mia');
  expect(await site.json(CONFIRMATIONS, { token, body })).toMatchObject({
    reviewer: 'bob@example.org',
    by: 'mia',
    messageIds: ['s0@example.org', 's1@example.org', 's2@example.org'],
  });
  expect([await reviews(), await isInMbox()]).toMatchObject([[{ confirmation: 'maintainer' }], true]);
  expect((await site.json('/api/v1/events')).items[0].data.review.confirmation).toBe('maintainer');
  await site.call(CONFIRMATIONS, { token, body: { verdict: 'auto' } });
  expect(await isInMbox()).toBe(false);
});

test("the pages show it to all, and a maintainer's button confirms it and takes that back", async () => {
  const [seriesPage, patchPage] = ['/dev/s0@example.org/series/', '/dev/s1@example.org/'];
  for (const path of [seriesPage, patchPage]) {
    expect(await page(path)).toMatch(/bob@home\.example\.org[^]*unconfirmed, and not counted/);
    expect(await page(path)).not.toContain('Confirm the sender');
  }
  const cookies = new Map();
  const cookie = () => [...cookies.values()].join('; ');
  async function send(path, options = {}) {
    const response = await fetch(new URL(path, site.url), {
      redirect: 'manual',
      headers: { cookie: cookie() },
      ...options,
    });
    for (const each of response.headers.getSetCookie()) cookies.set(each.split('=')[0], each.split(';')[0]);
    return response;
  }
  async function press(path, button, typed = {}) {
    const forms = (await (await send(path)).text()).match(/<form[^]*?<\/form>/g);
    const form = forms.find((each) => each.includes(`${button}</button>`));
    const hidden = [...form.matchAll(/type="hidden" name="(\w+)" value="([^"]+)"/g)].map((each) =>
      each.slice(1),
    );
    const body = new URLSearchParams({ ...Object.fromEntries(hidden), ...typed });
    expect((await send(/action="([^"]+)"/.exec(form)[1], { method: 'POST', body })).status).toBe(303);
  }
  await press('/_/sign-in', 'Sign in', { token: await site.token('mia') });
  await press(seriesPage, 'Confirm the sender');
  expect(await isInMbox()).toBe(true);
  expect(await page(seriesPage)).toContain('confirmed that bob@home.example.org reviews as bob@example.org');
  await press(patchPage, 'Take the confirmation back');
  expect(await isInMbox()).toBe(false);
});

test('the CLI warns of it, confirms it and undoes that', async () => {
  const run = (...args) => patchtrail(args, { env: site.settings });
  expect((await run('show', 's0@example.org', '--am')).stderr).toContain('it is unconfirmed, and left out');
  expect((await run('show', 's1@example.org')).stdout).toContain(
    `${BOB} (from bob@home.example.org: unconfirmed, and not counted)`,
  );
  const [, action] = /patchtrail undo (\d+)/.exec((await run('confirm', '<r@example.org>')).stdout);
  expect(await isInMbox()).toBe(true);
  await run('undo', action);
  expect(await isInMbox()).toBe(false);
});

test('a verdict on another reviewer of the same patches does not stand in the way of an undo', async () => {
  await site.add([
    reply('q', 's0', 'Acked-by: Cy Doe <cy@example.org>', { from: 'Cy Doe <cy@home.example.org>' }),
  ]);
  const run = (...args) => patchtrail(args, { env: site.settings });
  const confirm = async (...args) => /patchtrail undo (\d+)/.exec((await run('confirm', ...args)).stdout)[1];
  const [ofBob, ofCy] = [await confirm('r@example.org'), await confirm('q@example.org')];
  expect(await run('undo', ofBob)).toMatchObject({ status: 0 });
  expect(await isInMbox()).toBe(false);
  await confirm('q@example.org', 'rejected');
  expect((await run('undo', ofCy)).stderr).toContain('denied that cy@home.example.org');
});
