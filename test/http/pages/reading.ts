import { diff, mail } from '../../support/mail.ts';

const quote = Array.from({ length: 30 }, (_, at) => `> line ${at}\n`).join('');
const quoting = mail({ id: 'quoting@example.org', date: '1 Jan 2020 10:00 +0000', body: `${quote}Yes.\n` });
const tabled = mail({
  id: 'tabled@example.org',
  subject: '[PATCH] Sweep faster',
  date: '1 Jan 2020 10:00 +0000',
  body: `Seconds:\n before | 90\n---\n src/port.c | 2 +-\n\n${diff()}-- \n2.43.0\n\n\n\n\n\nPS: untested.\n`,
});
export const READING_MAILS = [quoting, tabled];

export function readingTests(site, visit) {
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
    expect(await page.locator('#author .reason').first().getAttribute('href')).toContain(
      'config-leak-damaged',
    );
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

  test('plain words give discussions, with the exact mails one click away', async () => {
    const page = await visit('/fabric-dev/');
    await page.getByRole('link', { name: 'Discussions' }).click();
    expect(await page.locator('.rows li').count()).toBeGreaterThan(3);
    await page.getByRole('searchbox').fill('retrying');
    await page.getByRole('searchbox').press('Enter');
    await page.getByRole('heading', { name: 'Discussions' }).waitFor();
    expect(await page.locator('.rows mark').first().innerText()).toMatch(/retr(?:y|ies)/i);
    await page.getByRole('searchbox').fill('retry');
    await page.getByLabel('From date').fill('01/02/2001');
    await page.getByRole('button', { name: 'Filter' }).click();
    expect(await page.locator('.notice').innerText()).toMatch(/can mean 2001-02-01 or 2001-01-02/);
    await page.getByLabel('From date').fill('01/01/2001');
    await page.getByRole('button', { name: 'Filter' }).click();
    expect(await page.getByRole('searchbox').inputValue()).toBe('retry after:01/01/2001');
    await page.getByRole('link', { name: 'mails that match exactly' }).click();
    expect(await page.locator('h1').innerText()).toMatch(/^\d+ mails$/);
  });

  test("a name offers the person's page, and a list's name in capitals the list", async () => {
    const page = await visit('/FABRIC-DEV/?q=ada+okafor');
    expect(new URL(page.url()).pathname).toBe('/fabric-dev/');
    await page.locator('.hint').getByRole('link', { name: 'Ada Okafor' }).click();
    expect(await page.locator('h1').innerText()).toMatch(/Ada Okafor/);
  });

  test('the filter form writes its fields into the query, and shows them again', async () => {
    const page = await visit('/fabric-dev/?q=retry+OR+lanes');
    await page.getByLabel('Person').fill('Ada Okafor');
    await page.getByLabel('Path').fill('^src/');
    await page.getByLabel('Role').selectOption('sender');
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
    await visit('/dev/quoting@example.org/T/');
    expect(await page.locator('blockquote').innerText()).toMatch(/^24 quoted lines\s+> line 24\n/);
  });

  test("a patch's page drops its diffstat and none of the author's words", async () => {
    const text = await (await visit('/dev/tabled@example.org/')).locator('.body').innerText();
    expect(text).toMatch(/before \| 90.*PS: untested/s);
    expect(text).not.toContain('| 2 +-');
  });

  test('on a phone, the header of a hunk stands over its code', async () => {
    const page = await visit('/dev/tabled@example.org/', 'phoneWithoutPolicy');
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
    ['/fabric-dev/?q=nosuchword&sort=date', /No mail matches/],
    ['/fabric-dev/?q=auther:ada', /not a search prefix.*Did you mean author:ada/],
    ['/fabric-dev/?q=ada@example.org&sort=x', /"sort" to be one of date, relevance, oldest, got "x"/],
    ['/fabric-dev/?q=https://lore.example.org/r/num-ports@example.org/T/', /Signed-off-by\s+Chen/],
    ['/fabric-dev/?view=queue&q=auther:ada', /not a search prefix.*Did you mean author:ada/],
    ['/fabric-dev/?view=review&q=date:2024', /Did you mean d:2024/],
    ['/fabric-dev/?view=review&page=9', /The queue ends before this page/],
    ['/fabric-dev/?person=Eli', /^ \d+ mails? /],
    ['/dev/_/people/eli@example.org', /those on dev.*Waiting on them 0/s],
    ['/fabric-dev/?view=all', /superseded/],
    ['/fabric-dev/_/people/eli@example.org', /Waiting on them 1.*close the file/s],
    ['/fabric-dev/_/people/fabric-dev@example.org', /Not Found/],
    ['/fabric-dev/?q=a+(b&sort=date', /never closed/],
    ['/fabric-dev/none@example.org/', /no mail with the Message-ID/],
  ])('%s says what the reader needs', async (path, text) => {
    const [, main] = /<main.*?>(.*)<\/main>/s.exec(await (await site.get(path)).text());
    expect(main.replace(/(?:\s*<.*?>)+\s*/g, ' ').replaceAll('&quot;', '"')).toMatch(text);
  });

  test('the page of the API lists its routes', async () => {
    const page = await visit('/api/v1/docs', 'scripted');
    await page.getByText('Search mail').waitFor();
    expect(await page.locator('.opblock').count()).toBeGreaterThan(10);
  });
}
