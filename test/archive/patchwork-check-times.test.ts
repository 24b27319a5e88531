import { extract } from '../../src/archive/parse/extract.ts';
import { PatchworkClient } from '../../src/patchwork/migrate/client.ts';
import { migratePatchwork } from '../../src/patchwork/migrate/migrate.ts';
import { addCheck } from '../../src/archive/tracking/checks.ts';
import { useArchive } from '../support/archive.ts';
import { series } from '../support/mail.ts';
import { toPatchworkMail, usePatchwork } from '../support/patchwork-mock.ts';

const archive = useArchive();
const patchwork = usePatchwork();
const [MINUTE, HOUR] = [60_000, 3_600_000];
const MAILS = series('port', { count: 4 }).slice(1);
const SENT = Date.parse('2020-03-02T10:00:00Z');
const onClock = (time, zone) => new Date(time + zone * HOUR).toISOString().replace('Z', '');

const migrate = () =>
  migratePatchwork(
    archive.store,
    (mails) => Promise.all(mails.map(extract)),
    new PatchworkClient(new URL(patchwork.url), { maxTries: 1 }),
    { project: 'fabric', list: 'dev' },
  );
const stored = () => archive.store.read.selectFrom('checks').selectAll().orderBy('id').execute();
const latest = async () => (await stored()).filter(({ is_latest }) => is_latest).map(({ state }) => state);

function postThere(state, date) {
  const { checks } = patchwork.patches[0];
  checks.push({ id: 21 + checks.length, state, date, context: 'build', user: { id: 6, username: 'ci' } });
}

async function postHere(state, created) {
  const target = { messageId: 'port-1@example.org', wholeSeries: false };
  await addCheck(archive.store, target, { context: 'build', state }, 'ci');
  const { id } = (await stored()).at(-1);
  await archive.store.write((db) => db.updateTable('checks').set({ created }).where('id', '=', id).execute());
}

/** The site logs the arrival of each patch on its own clock. The first was held for moderation. */
function logArrivals(zone, delays = [5 * HOUR, 2 * MINUTE, 9 * MINUTE, -20_000]) {
  patchwork.events = patchwork.patches.map(({ id }, at) => ({
    date: onClock(SENT + delays[at], zone),
    payload: { patch: { id } },
  }));
  patchwork.intercept = ({ pathname }, response) =>
    pathname === '/api/events/' && response.end(JSON.stringify(patchwork.events));
}

beforeEach(async () => {
  patchwork.patches = MAILS.map((raw, at) =>
    toPatchworkMail(11 + at, raw, { submitter: { id: 70 + at, email: `dev${at}@example.org` } }),
  );
  await archive.add(MAILS);
});

describe.each([11, 5.5, 0, -8])('at a site whose clock is %s hours ahead', (zone) => {
  const time = SENT + 24 * HOUR;

  test('a check gets its true time, and a second run adds nothing', async () => {
    logArrivals(zone);
    postThere('success', onClock(time, zone));
    await migrate();
    patchwork.events = [];
    expect((await migrate()).changes.checks).toBe(0);
    expect(await stored()).toMatchObject([{ created: time }]);
  });

  test.each([
    ['fail', -MINUTE, 'success'],
    ['fail', MINUTE, 'fail'],
    ['pending', -MINUTE, 'success'],
    ['pending', 2 * HOUR, 'pending'],
  ])('%s there, %i ms after a success here, gives %s', async (state, later, expected) => {
    logArrivals(zone);
    await postHere('success', time);
    postThere(state, onClock(time + later, zone));
    await migrate();
    expect(await latest()).toEqual([expected]);
  });

  test.each([
    ['pending', -MINUTE, 'success', 'success'],
    ['fail', -MINUTE, 'success', 'success'],
    ['success', MINUTE, 'pending', 'success'],
    ['pending', 48 * HOUR, 'success', 'pending'],
  ])('without events, %s there, %i ms after %s here, gives %s', async (state, later, ours, expected) => {
    await postHere(ours, time);
    postThere(state, onClock(time + later, zone));
    const { problems } = await migrate();
    expect(await latest()).toEqual([expected]);
    expect(problems.map(({ code }) => code)).toEqual(state === expected ? [] : ['set-here']);
  });
});

test("the site's own checks keep their order when its clock is put back", async () => {
  postThere('pending', '2020-04-05T02:50:00');
  postThere('fail', '2020-04-05T02:10:00');
  await migrate();
  expect(await latest()).toEqual(['fail']);
  postThere('success', '2020-04-05T02:05:00');
  await migrate();
  expect(await latest()).toEqual(['success']);
});

test('no check is dated in the future', async () => {
  postThere('pending', onClock(Date.now(), 11));
  await migrate();
  expect((await migrate()).changes.checks).toBe(0);
  expect((await stored())[0].created).toBeLessThanOrEqual(Date.now());
});

test.each([
  ['one sender with a wrong clock', 70, 3 * HOUR],
  ['mail that was loaded later', undefined, 400 * HOUR],
])('%s tells nothing of the zone', async (_, sender, delay) => {
  for (const { submitter } of patchwork.patches) submitter.id = sender ?? submitter.id;
  logArrivals(0, Array(4).fill(delay));
  postThere('success', '2020-04-05T10:00:00');
  await migrate();
  expect(await stored()).toMatchObject([{ created: Date.parse('2020-04-05T10:00:00Z') }]);
});

test('a check that an earlier release took over is not taken again', async () => {
  logArrivals(11);
  postThere('success', '2020-03-03T21:00:00');
  await postHere('success', Date.parse('2020-03-03T21:00:00Z'));
  expect((await migrate()).changes.checks).toBe(0);
});
