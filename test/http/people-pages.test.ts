import { CAROL, DAY, HOUR, patch, reply, series } from '../assemble/traffic.ts';
import { press, useBrowser } from '../support/browser.ts';
import { useSite } from '../support/site.ts';

/** March 2025. Beside the example list's mail, older series would be silent. */
const START = 1826 * DAY;
const onPort = (id, at) => patch(id, `[PATCH] Mend ${id}`, { path: 'src/rx.c', at: START + at });
const site = useSite(() => [
  onPort('old', 0),
  reply('r1', 'old', 'Why?', { at: START + HOUR }),
  reply('r2', 'old', 'Why?', { at: START + HOUR, from: '"<b>Eve</b> Adams" <eve&bcc=x@example.org>' }),
  onPort('single', 40 * DAY),
  ...series('s', ['rx', 'tx'], { at: START + 41 * DAY, from: CAROL, headers: { Cc: 'Bob@example.org' } }),
]);
const visit = useBrowser(site);

describe.each(['plain', 'scripted'] as const)('in a %s tab', (tab) => {
  test.each([
    ['/dev/single@example.org/', 'single', ['bob@example.org', 'eve&bcc=x@example.org']],
    ['/dev/s0@example.org/series/', 's0', ['Bob@example.org', 'eve&bcc=x@example.org']],
  ])('%s says whom to ping, and links a reply with them in Cc', async (path, id, cc) => {
    const ping = (await visit(path, tab)).getByRole('region', { name: 'Whom to ping' });
    expect(await ping.innerText()).toMatch(/Bob Kahn reviewed 1 recent series.*\n<b>Eve<\/b> Adams reviewed/);
    const { searchParams } = new URL(await ping.getByRole('link', { name: /in Cc/ }).getAttribute('href'));
    expect([...searchParams.keys()]).toEqual(['cc', 'subject', 'In-Reply-To']);
    expect(searchParams.get('cc').split(',')).toEqual(cc);
    expect(searchParams.get('In-Reply-To')).toBe(`<${id}@example.org>`);
  });

  test('an answered series folds its suggestions away', async () => {
    const page = await visit('/dev/old@example.org/series/', tab);
    const reason = page.getByText('reviewed 1 version of this series').first();
    expect([await page.getByText('Whom to ping').count(), await reason.isVisible()]).toEqual([0, false]);
    await page.getByText('Suggested reviewers').click();
    expect(await reason.isVisible()).toBe(true);
  });

  test('Mine shows what is in my files, as the queue of the API does', async () => {
    const { stdout } = await site.run(['token', 'create', tab, '--email', 'bob@example.org']);
    const page = await visit('/dev/_/mine', tab);
    await page.getByLabel('Token').fill(stdout.trim());
    await press(page, 'Sign in');
    const titles = await page.locator('section:has-text("In my files") td.title > a').allInnerTexts();
    expect(titles).toEqual(expect.arrayContaining(['Rework the ports', 'Mend single']));
    const { q } = await site.json('/people/bob@example.org/files');
    const { items } = await site.json(`/queue?${new URLSearchParams({ q })}`);
    expect(items.map(({ title }) => title)).toEqual(expect.arrayContaining(titles));
  });

  test('Activity charts the figures of the API, and its labels fit a phone', async () => {
    const page = await visit('/dev/?view=activity', tab);
    const { months, reviewers } = await site.json('/activity/reviews?list=dev');
    expect([months.map(({ open }) => open), reviewers.length]).toEqual([[1, 3], 2]);
    expect(await page.getByRole('img', { name: /first review.*2025-03: median 60 minutes/ }).count()).toBe(1);
    expect(await page.getByRole('img', { name: /Size of the queue.*2025-04: 3 open/ }).count()).toBe(1);
    expect(await page.getByText('No series is known to have landed').isVisible()).toBe(true);
    expect(await page.getByRole('row', { name: 'Bob Kahn 1 1' }).count()).toBe(1);
    expect(await page.locator('[style]').count()).toBe(0);

    await page.setViewportSize({ width: 360, height: 700 });
    await page.getByText('The figures of each month').click();
    expect(await page.getByRole('row', { name: /^2025-04 2 0/ }).isVisible()).toBe(true);
    const boxes = await Promise.all(
      (await page.locator('.plot text').all()).map((text) => text.boundingBox()),
    );
    expect(boxes.length).toBeGreaterThan(8);
    expect(boxes.filter(({ x, width, height }) => x < 0 || x + width > 360 || height < 11)).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  });
});

test('the API gives the suggestions for any mail of a series, up to a limit', async () => {
  expect(await site.json('/series/s2@example.org/reviewers?limit=1')).toMatchObject({
    items: [
      { name: 'Bob Kahn', email: 'bob@example.org', reasons: [{ code: 'files' }, { code: 'folders' }] },
    ],
    isUnanswered: true,
  });
  const statusOf = async (path) => (await site.get(`/api/v1/series/${path}`)).status;
  expect(await statusOf('r1@example.org/reviewers')).toBe(404);
  expect(await statusOf('s0@example.org/reviewers?limit=99')).toBe(400);
});
