// A reader who closes what one page shows, and then follows its link, must miss nothing.
import { createToken } from '../../src/archive/access/tokens.ts';
import { triage } from '../../src/archive/tracking/triage.ts';
import { useArchive } from '../support/archive.ts';
import { serveForms } from '../support/forms.ts';
import { diff, mail, patchBody } from '../support/mail.ts';

const archive = useArchive();

async function addPatches(count) {
  const ids = Array.from({ length: count }, (_, at) => `p${at}@example.org`);
  await archive.add(
    ids.map((id, at) =>
      mail({
        id,
        from: `dev${at}@example.org`,
        subject: `[PATCH] part${at % 7}: mend`,
        date: `${1 + (at % 5)} Mar 2020 10:00:00 +0000`,
        body: patchBody(diff(`src/p${at}.c`)),
      }),
    ),
  );
  return ids;
}

const close = (ids) =>
  triage(
    archive.store,
    ids.map((messageId) => ({ messageId, wholeSeries: false })),
    { state: 'rejected', by: 'max' },
  );
const rowsOf = ({ body }) => [
  ...new Set([...body.matchAll(/href="\/dev\/(p\d+@example.org)\//g)].map(([, id]) => id)),
];
const linkOf = ({ body }, rel) =>
  new RegExp(`rel="${rel}" href="([^"]+)"`).exec(body)?.[1].replaceAll('&amp;', '&');
const nextOf = ({ headers }) => /^<http:\/\/localhost([^>]*)>; rel="next"/.exec(headers.link)?.[1];

test('the pages of the queue, of the open series and of a search skip nothing, in either direction', async () => {
  const { get } = await serveForms(archive.store);
  const ids = await addPatches(230);
  for (const start of [
    '/dev/?view=review',
    '/dev/?view=review&q=s:mend',
    '/dev/?view=open',
    '/dev/?q=is:open',
  ]) {
    const pages = [await get(start)];
    while (linkOf(pages.at(-1), 'next')) {
      await close(rowsOf(pages.at(-1)).slice(-10));
      pages.push(await get(linkOf(pages.at(-1), 'next')));
    }
    const shown = pages.flatMap(rowsOf);
    expect([shown.length, new Set(shown)]).toEqual([ids.length, new Set(ids)]);
    const before = rowsOf(pages.at(-2)).slice(0, -10);
    expect(rowsOf(await get(linkOf(pages.at(-1), 'prev'))).slice(-before.length)).toEqual(before);
    await triage(
      archive.store,
      ids.map((messageId) => ({ messageId, wholeSeries: false })),
      { state: 'auto', by: 'max' },
    );
  }

  const first = await get('/dev/?view=review');
  expect(linkOf(first, 'prev')).toBeUndefined();
  await close(ids.filter((id) => !rowsOf(first).includes(id)));
  const empty = await get(linkOf(first, 'next'));
  expect(rowsOf(empty)).toEqual([]);
  expect(rowsOf(await get(linkOf(empty, 'prev')))).toEqual(rowsOf(first));
  expect((await get('/dev/?view=review&cursor=x')).statusCode).toBe(400);
});

test.each(['', '-id', 'date', '-name,date', 'state,-submitter', 'delegate,archived,project'])(
  'Patchwork\'s next links skip no patch in the order "%s"',
  async (order) => {
    const { get } = await serveForms(archive.store);
    await addPatches(11);
    const idsOf = (page) => page.json().map(({ msgid }) => msgid.slice(1, -1));
    const start = `/api/patches/?state=new&order=${order}`;
    const [wanted, seen] = [idsOf(await get(start)), []];
    for (let url = `${start}&per_page=3`; url;) {
      const page = await get(url);
      seen.push(...idsOf(page));
      await close(idsOf(page).slice(1));
      url = nextOf(page);
    }
    expect(seen).toEqual(wanted);
  },
);

test('a cursor gives way to a page number or an order that a client sets, and one that is damaged is passed over', async () => {
  const { get } = await serveForms(archive.store);
  await addPatches(6);
  const next = nextOf(await get('/api/patches/?order=date&per_page=2'));
  const forged = Buffer.from(JSON.stringify([2, 'date', 'text', 1])).toString('base64url');
  for (const url of [
    next.replace('&page=2', '&page=3'),
    next.replace('order=date', 'order=-date'),
    next.replace(/cursor=.../, 'cursor='),
    next.replace(/cursor=[^&]*/, `cursor=${forged}`),
  ])
    expect((await get(url)).json()).toEqual((await get(url.replace(/cursor=[^&]*/, ''))).json());
});

test("Patchwork's next links skip no bundle when earlier ones are deleted", async () => {
  const { api } = await serveForms(archive.store);
  await addPatches(1);
  const { token } = await createToken(archive.store, 'max', ['read', 'state']);
  const [{ id }] = (await api(token, 'GET', '/api/patches/')).json();
  for (const name of 'abcde') await api(token, 'POST', '/api/bundles/', { name, patches: [id] });
  const seen = [];
  for (let url = '/api/bundles/?order=-name&per_page=2'; url;) {
    const page = await api(token, 'GET', url);
    for (const bundle of page.json()) {
      seen.push(bundle.name);
      await api(token, 'DELETE', `/api/bundles/${bundle.id}/`);
    }
    url = nextOf(page);
  }
  expect(seen.join('')).toBe('edcba');
});
