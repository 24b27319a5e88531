// Forms as a browser sends them: with the hidden fields of the page that they are on.
import { createToken } from '../../src/archive/access/tokens.ts';
import { triage } from '../../src/archive/tracking/triage.ts';
import { cookiesOf, serveForms } from '../support/forms.ts';
import { useProject } from '../support/landing.ts';
import { series } from '../support/mail.ts';

const project = useProject();
const OLD = '/dev/old-0@example.org/series/';
const LATE = { date: '20 Jun 2020 10:00:00 +0000' };
let [site, cookies, token] = [] as any[];
beforeEach(async () => {
  await project.add([...series('old'), project.patch('new', 'Add notes', { NOTES: 'Notes\n' }, LATE)]);
  site = await serveForms(project.store);
  token = (await createToken(project.store, 'max', ['read', 'state'])).token;
  cookies = cookiesOf(await site.signIn(token));
});

const open = (path) => site.get(path, cookies);
const eveSets = (change) =>
  triage(project.store, [{ messageId: 'old-1@example.org', wholeSeries: false }], { ...change, by: 'eve' });
const stateOf = async (name) => (await project.record(name)).state;

async function press(page, button, typed = {}) {
  const form = page.body.match(/<form.*?<\/form>/gs).find((each) => each.includes(`>${button}</button>`));
  const hidden = [...form.matchAll(/type="hidden" name="(\w+)" value="([^"]*)"/g)].map(([, ...pair]) => pair);
  const sent = await site.post(
    /action="([^"]+)"/.exec(form)[1],
    [...hidden, ...Object.entries(typed)],
    cookies,
  );
  return sent.statusCode === 303 ? site.get(sent.headers.location, { ...cookies, ...cookiesOf(sent) }) : sent;
}

test('"Try again" still knows when the page was loaded', async () => {
  const page = await open(OLD);
  await eveSets({ state: 'deferred' });
  const refused = await press(page, 'Apply to the series');
  expect(refused.statusCode).toBe(400);
  expect((await press(refused, 'Try again', { state: 'rejected' })).statusCode).toBe(409);
  expect(await stateOf('old-1')).toBe('deferred');
});

test('"Apply anyway" overrides only what its page showed', async () => {
  const page = await open(OLD);
  await eveSets({ delegate: 'max' });
  await eveSets({ state: 'deferred' });
  const change = { delegate: 'none', state: 'rejected' };
  expect((await press(page, 'Apply to the series', change)).body).toMatch(/set deferred.*handed it to max/s);
  const first = await press(page, 'Apply to the series', { delegate: 'none' });
  const second = await press(first, 'Apply anyway', change);
  expect([second.statusCode, second.body]).toEqual([409, expect.stringContaining('set deferred')]);
  expect((await press(second, 'Apply anyway', change)).body).toContain('You set rejected');
});

test('a double click reports what was done', async () => {
  const page = await open(OLD);
  await press(page, 'Apply to the series', { state: 'rfc' });
  const done = await press(page, 'Apply to the series', { state: 'rfc' });
  expect(done.body).toContain('You set rfc, on 3 mails');
  const action = /name="action" value="(\d+)"/.exec(done.body)[1];
  await press(done, 'Undo', { action });
  expect((await press(done, 'Undo', { action })).body).toContain('Undone, on 3 mails');
});

test('an undo that meets an unseen correction shows it, and can still go on', async () => {
  const done = await press(await open(OLD), 'Apply to the series', { delegate: 'max' });
  const action = /name="action" value="(\d+)"/.exec(done.body)[1];
  await press(await open(OLD), 'Correct', { kind: 'replaced-by', target: 'new@example.org' });
  const refused = await press(done, 'Undo', { action });
  expect([refused.statusCode, (await project.record('old-1')).delegate]).toEqual([409, 'max']);
  expect((await press(refused, 'Undo anyway', { action })).body).toContain('Undone, on 3 mails');
});

test('a correction that would close the newer series asks first', async () => {
  const asked = await press(await open(OLD), 'Correct', { kind: 'revises', target: 'new@example.org' });
  expect([asked.statusCode, await stateOf('new')]).toEqual([422, 'new']);
  const meant = { kind: 'replaced-by', target: 'http://localhost/dev/new@example.org/' };
  expect((await press(asked, 'Try again', meant)).body).toMatch(
    /You said that .{1,4}new@example.org.{1,4} revises/,
  );
  expect(await stateOf('old-1')).toBe('superseded');
  expect((await press(await open(OLD), 'Correct', meant)).body).toMatch(/Nothing was changed.*already/s);
  const again = await press(await open(OLD), 'Correct', { kind: 'revises', target: 'new@example.org' });
  await press(again, 'Correct it anyway');
  expect([await stateOf('old-1'), await stateOf('new')]).toEqual(['new', 'superseded']);
});

test('the page and the route of a series without a cover correct all of its patches', async () => {
  await project.add(series('bare').slice(1));
  const target = project.repo.commit('Do it all', { ALL: 'All\n' });
  await project.sync();
  await press(await open('/dev/bare-1@example.org/series/'), 'Correct', { kind: 'landed', target });
  expect([await stateOf('bare-1'), await stateOf('bare-2')]).toEqual(['accepted', 'accepted']);
  const post = (path, body) => site.api(token, 'POST', `/api/v1/${path}`, body);
  const lastAction = Number(/name="lastAction" value="(\d+)"/.exec((await open(OLD)).body)[1]);
  expect((await post('messages/new@example.org/corrections', { kind: 'landed', target })).statusCode).toBe(
    422,
  );
  const withdraw = () => post('series/bare-1@example.org/corrections', { kind: 'auto' });
  const { action, items } = (await withdraw()).json();
  expect(items.filter(({ state }) => state === 'accepted')).toEqual([]);
  const again = await withdraw();
  expect([again.statusCode, again.json()]).toMatchObject([
    200,
    { action: null, unchanged: expect.any(String) },
  ]);
  for (const _ of [1, 2])
    expect((await post(`actions/${action}/undo?lastAction=${lastAction}`, undefined)).statusCode).toBe(200);
});
