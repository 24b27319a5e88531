import { diff, mail, patchBody, series } from '../support/mail.ts';
import { useSite } from '../support/site.ts';

const BO = 'Bo Berg <bo@example.org>';
const version = (number, line) =>
  mail({
    id: `v${number}@example.org`,
    subject: `[PATCH v${number}] port: count the ports`,
    date: `${number} Mar 2020 10:00:00 +0000`,
    headers: { To: 'dev@example.org', Cc: BO },
    body: patchBody(diff('src/link.c', 'int a;', 'int links;') + diff('src/port.c', 'int tbl_size;', line)),
  });
const reply = (id, parents, body, from = BO) =>
  mail({
    id: `${id}@example.org`,
    subject: 'Re: [PATCH] port: count the ports',
    date: `${parents[0][1]} Mar 2020 1${parents.length}:00:00 +0000`,
    parents: parents.map((parent) => `${parent}@example.org`),
    from,
    body,
  });

const site = useSite(() => [
  version(1, 'int n;'),
  reply(
    'ask',
    ['v1'],
    'In general, fine.\n\n> +int n;\n\nName it <b>better</b>.\n\n> +int links;\nWhy signed?\n',
  ),
  reply('answer', ['v1', 'ask'], '> Name it <b>better</b>.\n\nWill do.\n', 'Ada Lovelace <ada@example.org>'),
  ...series('clock', { count: 3 }),
  mail({
    id: 'vague@example.org',
    subject: 'Re: [PATCH v1 0/3] clock: rework the driver',
    parents: ['clock-0@example.org'],
    from: BO,
    body: `For the networking patches:\n\nAcked-by: ${BO}\n`,
  }),
  version(2, 'int ports;'),
  version(3, 'int num_ports;'),
  reply('ack', ['v3'], `Reviewed-by: ${BO}\n`),
  mail({
    id: 'cut@example.org',
    subject: '[PATCH] lane: rename',
    body: patchBody(diff('src/lane.c').replace('@@ -1,3 +1,3', '@@ -1,9 +1,9')),
  }),
]);
const page = async (path) => (await site.get(`/dev/${path}`)).text();

test('the API gives each remark its line and its answers', async () => {
  expect(await site.json('/messages/v1@example.org/remarks')).toMatchObject({
    complete: true,
    items: [
      { path: 'src/link.c', newLine: 2, text: 'Why signed?', replies: [] },
      { path: 'src/port.c', oldLine: null, newLine: 2, line: '+int n;', replies: [{ text: 'Will do.' }] },
    ],
  });
  expect((await site.json('/messages/ask@example.org/remarks')).error.message).toMatch(/expected a patch/);
});

test('an old patch shows its remarks, its recipients and the newest version', async () => {
  const html = await page('v1@example.org/');
  expect(html).toMatch(/int n;<\/span><\/td><\/tr><tr class="under">.*?Name it &lt;b>better.*?Will do/s);
  expect(html).not.toContain('In general');
  expect(html).toMatch(/<dt>To<\/dt><dd><bdi>&lt;dev@example.org><\/bdi><\/dd><dt>Cc</);
  expect(html).toMatch(/newer version:<\/strong> <a href="\/dev\/v3@example.org\/series\/"/);
  expect(html).toMatch(/because a later revision was sent \(<a href="\/dev\/v2@example.org\/"/);
  expect(await page('v1@example.org/reply.txt')).toMatch(/^Subject: Re: \[PATCH v1\].*^> \+int n;$/ms);
});

test('any two revisions are compared, with the remarks on the earlier one', async () => {
  const html = await page('v2@example.org/series/?from=v1@example.org&to=v3@example.org');
  expect(html).toMatch(/Changes since v1.*## src\/link.c.*other lines with remarks.*Why signed/s);
  expect(html).toMatch(/## src\/port.c.*\+int n;.*Name it.*\+int num_ports;/s);
  const { items } = await site.json('/series/v3@example.org/diff');
  expect(items[0].interdiff.match(/^.## .*/gm)).toEqual([' ## src/port.c']);
});

test('the series and the queue of the API give the hints of a search, and the same records', async () => {
  const q = encodeURIComponent('s:clock OR auther:ada');
  const [found, queue] = [await site.json(`/series?q=${q}`), await site.json(`/queue?q=${q}`)];
  expect(found).toMatchObject({ total: 1, hints: [{ query: 's:clock OR author:ada' }] });
  expect([queue.items, queue.hints]).toEqual([found.items, found.hints]);
});

test('an open patch and its series say whose turn it is, and who reviewed', async () => {
  for (const path of ['v3@example.org/', 'v3@example.org/series/']) {
    const html = await page(path);
    expect(html).toMatch(/Ready to apply.*?2020-03-03.*?href="\/dev\/ack@example.org\/">every open patch/);
    expect(html).toMatch(/<dt>Reviewed-by<\/dt>.*?Bo Berg/);
    expect(html).not.toContain('newer version');
  }
});

test('a review of unclear scope is shown on the series, and on no patch', async () => {
  expect(await page('clock-0@example.org/series/')).toMatch(/<dt>Acked-by.*?Bo Berg.*?none is credited/);
  expect(await page('clock-1@example.org/')).not.toContain('<dt>Acked-by');
});

test('a damaged patch says what can be done, and offers nothing that must fail', async () => {
  expect(await page('cut@example.org/')).toMatch(/No repository is linked.*Ask the author/);
  expect(await page('cut@example.org/series/')).not.toContain('| git am');
  const repair = await site.get('/dev/cut@example.org/repair/');
  expect(repair.status).toBe(422);
  expect(await repair.text()).toMatch(/no repository is linked.*What can be done/);
});
