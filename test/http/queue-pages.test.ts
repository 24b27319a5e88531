// Every place that shows the queue to people puts the newest wait first, and folds the silent series alike.
import { createToken } from '../../src/archive/access/tokens.ts';
import { BOB, DAY, HOUR, patch, reply } from '../assemble/traffic.ts';
import { useArchive } from '../support/archive.ts';
import { patchtrail } from '../support/cli.ts';
import { cookiesOf, serveForms } from '../support/forms.ts';

const archive = useArchive();
const YEAR = 365 * DAY;
const rowsOf = ({ body }) => [...body.matchAll(/class="title"><a href="\/dev\/(\w+)@/g)].map(([, id]) => id);
const textOf = ({ body }) => body.replace(/<[^>]*>/g, '');
const silentLinks = ({ body }) =>
  [...body.matchAll(/href="([^"]+)">\d+ silent series/g)].map(([, href]) => href.replaceAll('&amp;', '&'));

/** Ada has three silent series, of which one waits on her. Bob's are a year younger. */
const addTraffic = (fresh) =>
  archive.add([
    ...['old0', 'old1', 'old2'].map((id, at) => patch(id, `[PATCH] Mend ${id}`, { at })),
    reply('r', 'old2'),
    ...Array.from({ length: fresh }, (_, at) =>
      patch(`new${at}`, `[PATCH] Mend new${at}`, { from: BOB, at: YEAR + at * HOUR }),
    ),
  ]);

test('the front page shows the newest rows, and counts and links the silent series of each turn', async () => {
  await addTraffic(52);
  const { get } = await serveForms(archive.store);
  const page = await get('/dev/');
  expect(rowsOf(page)).toEqual(Array.from({ length: 50 }, (_, at) => `new${51 - at}`));
  expect(textOf(page)).toMatch(/52 needs review and 2 silent.*Needs review 52 and 2 silent/s);
  const [review, author] = silentLinks(page);
  expect([rowsOf(await get(review)), rowsOf(await get(author))]).toEqual([['old1', 'old0'], ['old2']]);
  expect(rowsOf(await get('/dev/?view=silent'))).toEqual(['old2', 'old1', 'old0']);
  expect((await get('/dev/?view=silent&turn=nobody')).statusCode).toBe(400);
});

test("a person's page and Mine do not say that nothing waits where silent series do", async () => {
  await addTraffic(1);
  const { get, signIn } = await serveForms(archive.store);
  const person = await get('/dev/_/people/ada@example.org');
  expect(textOf(person)).toMatch(/Waiting on them 0 and 1 silent1 silent series/);
  expect(textOf(person).match(/Nothing waits/g)).toHaveLength(1);

  const { token } = await createToken(archive.store, 'ada', ['read'], { email: 'ada@example.org' });
  const mine = await get('/dev/_/mine', cookiesOf(await signIn(token)));
  expect(textOf(mine)).toMatch(/as the author 0 and 1 silent1 silent series/);
  expect(rowsOf(await get(silentLinks(mine)[0]))).toEqual(['old2']);
});

test('the command folds as the pages do, and --json keeps every series, the longest wait first', async () => {
  await addTraffic(3);
  const run = (...args) => patchtrail(['queue', ...args], { env: archive.settings });
  const outline = async (...args) => String((await run(...args)).stdout).match(/^(?:==|Mend).*/gm);
  expect(await outline('--limit', '2')).toEqual([
    '== Needs review: 3 and 2 silent',
    'Mend new2',
    'Mend new1',
    '== Waiting on the author: 0 and 1 silent',
  ]);
  expect(await outline('--silent', 'waiting:author')).toEqual([
    '== Waiting on the author: 1 silent',
    'Mend old2',
  ]);
  const records = String((await run('--json')).stdout)
    .trim()
    .split('\n');
  expect(records.map((line) => JSON.parse(line).title.slice(5)).join(' ')).toBe(
    'old0 old1 old2 new0 new1 new2',
  );
});

test('a series that is said to be applied stays open, but is not shown as ready to apply', async () => {
  await archive.add([
    ...['done', 'ready'].flatMap((id) => [
      patch(id, `[PATCH] Mend ${id}`),
      reply(`${id}r`, id, `Reviewed-by: ${BOB}`),
    ]),
    reply('thanks', 'done', 'Applied, thanks.', { at: DAY }),
  ]);
  const { get } = await serveForms(archive.store);
  const page = await get('/dev/');
  expect([rowsOf(page), rowsOf(await get('/dev/?view=finished'))]).toEqual([['ready'], ['done']]);
  expect(textOf(page)).toContain('1 series said to be finished');
  const titles = async (...args) =>
    String((await patchtrail(['queue', ...args], { env: archive.settings })).stdout).match(/^Mend.*/gm);
  expect([await titles(), await titles('--finished')]).toEqual([['Mend ready'], ['Mend done']]);
  expect(await archive.find('is:open')).toHaveLength(2);
});
