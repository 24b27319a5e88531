import { execFileSync } from 'node:child_process';
import { Readable } from 'node:stream';
import axe from 'axe-core';
import FeedParser from 'feedparser';
import { chromium } from 'playwright-core';
import { HOSTILE_MAILS, ODD_ID } from '../support/hostile.ts';
import { diff, mail } from '../support/mail.ts';
import { useSite } from '../support/site.ts';

const quote = Array.from({ length: 30 }, (_, at) => `> line ${at}\n`).join('');
const quoting = mail({ id: 'quoting@example.org', date: '1 Jan 2020 10:00 +0000', body: `${quote}Yes.\n` });
const tabled = mail({
  id: 'tabled@example.org',
  subject: '[PATCH] Sweep faster',
  date: '1 Jan 2020 10:00 +0000',
  body: `Seconds:\n before | 90\n---\n src/port.c | 2 +-\n\n${diff()}-- \n2.43.0\n\n\n\n\n\nPS: untested.\n`,
});
const site = useSite(() => [...HOSTILE_MAILS, quoting, tabled]);
const HOSTILE = `/dev/${encodeURIComponent(ODD_ID)}/`;
let browser;

beforeAll(async () => {
  const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
  browser = await chromium.launch({ executablePath });
});
afterAll(() => browser.close());

afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));

async function visit(path, options: any = { javaScriptEnabled: false }) {
  const page = await browser.newPage(options);
  await page.goto(site.url + path);
  return page;
}

test('without JavaScript, a search leads to a patch, its reviews and a line of its diff', async () => {
  const page = await visit('/');
  await page.getByRole('link', { name: 'fabric-dev' }).first().click();
  await page.getByRole('searchbox').fill('removed:tbl_size');
  await page.getByRole('searchbox').press('Enter');
  expect(await page.locator('.snippet mark').first().innerText()).toBe('tbl_size');
  await page.locator('.rows .title').click();
  expect(await page.locator('.facts').innerText()).toMatch(/Signed-off-by\s+Chen Wei\s+Acked-by\s+Farah/);
  await page.locator('tr.del a').first().click();
  expect(await page.locator('tr:target').innerText()).toContain('tbl_size');
});

test('the front page is the queue with every turn, and leads to revisions and on through the patches', async () => {
  const page = await visit('/fabric-dev/');
  expect(await page.locator('#maintainer').innerText()).toMatch(/rename tbl_size.*is reviewed.*Farah/s);
  expect(await page.locator('#author .reason').last().getAttribute('href')).toContain('config-leak-damaged');
  const row = page.locator('#review tr', { hasText: 'Survive lost replies' });
  expect(await row.innerText()).toMatch(/v2.*still needs a Reviewed-by.*3.*Ben Lindqvist/s);
  expect(await page.locator('td.lacking').innerText()).toBe('2/3');
  await row.getByRole('link', { name: 'Survive' }).click();
  expect(await page.locator('.command').innerText()).toBe(
    `curl -fsS ${site.url}/fabric-dev/retry-v2-0@example.org/series.mbox | git am`,
  );
  expect(await page.getByRole('heading', { name: 'Changes since v1' }).count()).toBe(1);
  await page.locator('.rows .title').first().click();
  await page.locator('a[rel=next]').click();
  expect(await page.locator('h1').innerText()).toContain('[PATCH v2 2/3]');
});

test('the filter form writes its fields into the query, and shows them again', async () => {
  const page = await visit('/fabric-dev/?q=retry+OR+lanes');
  await page.getByLabel('Person').fill('Ada Okafor');
  await page.getByLabel('Path').fill('^src/');
  await page.getByLabel('State').selectOption('superseded');
  await page.getByRole('button', { name: 'Filter' }).click();
  expect(await page.getByRole('searchbox').inputValue()).toBe(
    '(retry OR lanes) from:"Ada Okafor" file:^src/ state:superseded',
  );
  expect(await page.locator('.rows .title').allInnerTexts()).toEqual([
    expect.stringContaining('[PATCH 2/3]'),
  ]);
  expect(await page.getByLabel('Person').inputValue()).toBe('Ada Okafor');
  expect(await page.locator('footer a').first().getAttribute('href')).toMatch(/superseded&x=A$/);
});

test('every example of the help page finds mail', async () => {
  const examples = await (await visit('/fabric-dev/_/help')).locator('dt a').allInnerTexts();
  expect(examples.length).toBeGreaterThan(8);
  for (const q of examples) expect([q, await site.find(q)]).not.toEqual([q, []]);
});

test('a thread shows every mail, and folds long quotes', async () => {
  const page = await visit('/fabric-dev/retry-backoff@example.org/T/');
  expect(await page.locator('article').count()).toBeGreaterThanOrEqual(7);
  const quoting = await visit('/dev/quoting@example.org/T/');
  expect(await quoting.locator('blockquote').innerText()).toMatch(/^24 quoted lines\s+> line 24\n/);
});

test("a patch's page drops its diffstat and none of the author's words", async () => {
  const text = await (await visit('/dev/tabled@example.org/')).locator('.body').innerText();
  expect(text).toMatch(/before \| 90.*PS: untested/s);
  expect(text).not.toContain('| 2 +-');
});

test('on a phone, the header of a hunk stands over its code', async () => {
  const page = await visit('/dev/tabled@example.org/', { viewport: { width: 360, height: 700 } });
  const left = async (row) => (await page.locator(`${row} td:last-child`).boundingBox()).x;
  expect(await left('tr.hunk')).toBe(await left('tr.add'));
});

test('#u leads to the mail that a link to a thread names', async () => {
  const page = await visit('/dev/html@example.org/T/#u');
  expect(await page.locator(':target').innerText()).toContain('hostile HTML');
});

test.each([
  ['/fabric-dev/config-leak@example.org/', /damaged in the mail/],
  ['/fabric-dev/_/people/ada@example.org', /Ada Okafor/],
  ['/fabric-dev/?q=nosuchword', /No mail matches/],
  ['/fabric-dev/?q=auther:ada', /not a search prefix.*Did you mean author:ada/],
  ['/fabric-dev/?q=ada@example.org&sort=x', /"sort" to be one of date, relevance, oldest, got "x"/],
  ['/fabric-dev/?q=https://lore.example.org/r/num-ports@example.org/T/', /Signed-off-by\s+Chen/],
  ['/fabric-dev/?view=all', /superseded/],
  ['/fabric-dev/_/people/eli@example.org', /Waiting on them 1.*close the file/s],
  ['/fabric-dev/_/people/fabric-dev@example.org', /Not Found/],
  ['/fabric-dev/?q=a+(b', /never closed/],
  ['/fabric-dev/none@example.org/', /no mail with the Message-ID/],
])('%s says what the reader needs', async (path, text) => {
  expect(await (await visit(path)).locator('main').innerText()).toMatch(text);
});

const EVERY_PAGE = [
  '/',
  '/dev/',
  '/dev/?view=all',
  '/dev/?view=activity',
  '/dev/?q=hostile',
  `/dev/?q=${encodeURIComponent('"><script>document.title="taken"</script>')}`,
  '/dev/_/help',
  HOSTILE,
  `${HOSTILE}T/`,
  `${HOSTILE}series/`,
  '/dev/html@example.org/',
  '/dev/_/people/eve@example.org',
  '/dev/%3Cimg%20src=x%3E/',
];

test.each(EVERY_PAGE)('hostile mail stays text, and fits a phone: %s', async (path) => {
  // The policy is a second defence, so the markup must be sound without it.
  const page = await visit(path, { bypassCSP: true, viewport: { width: 320, height: 700 } });
  expect(
    await page.locator('script, img, b, i:not([class]), u, [onmouseover], a[href^="javascript"]').count(),
  ).toBe(0);
  expect(await page.title()).not.toBe('taken');
  expect(await page.content()).not.toMatch(/[\x1b\u202e]/);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(320);
  expect((await site.get(path)).headers.get('content-security-policy')).toMatch(/^default-src 'none'/);
});

test.each(['/dev/new.atom', '/all/?q=hostile&x=A'])('%s is a sound feed', async (path) => {
  const page = await visit('/', {});
  const titles = await page.evaluate(
    (xml) =>
      [
        ...new DOMParser().parseFromString(xml, 'text/xml').querySelectorAll('parsererror, entry > title'),
      ].map(({ textContent }) => textContent),
    await (await site.get(path)).text(),
  );
  expect(titles.slice(0, 2)).toEqual(['hostile HTML', expect.stringContaining('hostile ]]> <script>')]);
});

/** One path for each kind of page. Add yours here. */
const KINDS_OF_PAGE = [
  '/',
  '/fabric-dev/',
  '/fabric-dev/?view=all',
  '/fabric-dev/?view=activity',
  '/fabric-dev/?q=tbl_size+OR+auther:ada',
  '/fabric-dev/?q=a+(b',
  '/fabric-dev/_/help',
  '/fabric-dev/_/people/eli@example.org',
  '/fabric-dev/num-ports@example.org/',
  '/fabric-dev/config-leak@example.org/T/',
  '/fabric-dev/retry-v2-0@example.org/series/',
  '/fabric-dev/none@example.org/',
  '/_/sign-in',
];

async function findSeriousFaults(page) {
  const faults = [];
  await page.evaluate(axe.source);
  for (const [colorScheme, rules] of [
    ['light', {}],
    ['dark', { runOnly: ['color-contrast'] }],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    const violations = await page.evaluate(
      async (options) => (await (window as any).axe.run(options)).violations,
      { ...rules, resultTypes: ['violations'] },
    );
    for (const { id, impact, nodes } of violations)
      if (impact === 'serious' || impact === 'critical')
        faults.push(`${page.url()} ${colorScheme} ${id}: ${nodes[0].html}`);
  }
  return faults;
}

test('axe finds no serious fault on the pages of someone who is signed in', async () => {
  const { stdout: token } = await site.run(['token', 'create', 'ada', '--email', 'ada@example.org']);
  const page = await visit('/dev/_/mine', {});
  const press = (name) => Promise.all([page.waitForNavigation(), page.getByRole('button', { name }).click()]);
  await page.getByLabel('Token').fill(token.trim());
  await press('Sign in');
  await page.goto(`${site.url}/dev/tabled@example.org/`);
  await site.run(['delegate', 'tabled@example.org', 'none']);
  await page.getByLabel('Delegate', { exact: true }).selectOption('ada');
  const faults = [];
  // The first press meets a conflict, and the second leads to the patch with its history.
  for (const name of ['Apply', 'Apply anyway']) {
    await press(name);
    faults.push(...(await findSeriousFaults(page)));
  }
  for (const path of ['/dev/_/mine', '/dev/?q=sweep', '/_/account']) {
    await page.goto(site.url + path);
    faults.push(...(await findSeriousFaults(page)));
  }
  expect(faults).toEqual([]);
});

test('axe finds no serious fault on any kind of page, light or dark', async () => {
  // One tab serves all paths, since opening a tab costs more than checking a page.
  const page = await browser.newPage();
  const faults = [];
  for (const path of KINDS_OF_PAGE) {
    await page.goto(site.url + path);
    faults.push(...(await findSeriousFaults(page)));
  }
  expect(faults).toEqual([]);
}, 120_000);

test.each(['/dev/new.atom', '/all/?q=hostile&x=A'])('a feed parser reads %s', async (path) => {
  const xml = await (await site.get(path)).text();
  const entries = [];
  await new Promise((resolve, reject) =>
    Readable.from([xml])
      .pipe(new FeedParser({ strict: true }))
      .on('data', (entry) => entries.push(entry))
      .on('end', resolve)
      .on('error', reject),
  );
  expect(entries[0]).toMatchObject({
    title: 'hostile HTML',
    link: expect.stringContaining('/html@example.org/'),
    meta: { '#type': 'atom' },
  });
  expect(entries).toHaveLength(xml.split('<entry>').length - 1);
});

test('the page of the API lists its routes', async () => {
  const page = await visit('/api/v1/docs', {});
  await page.getByText('Search mail').waitFor();
  expect(await page.locator('.opblock').count()).toBeGreaterThan(10);
});
