import { reviewedSeries } from '../../support/reviewed.ts';

export const REMARK_MAILS = reviewedSeries('gauge');

export function remarkTests(visit) {
  test.each(['plain', 'scripted'])(
    'a series lists its remarks, and leads to the change (%s)',
    async (tab) => {
      const page = await visit('/dev/gauge-v1-0@example.org/series/', tab);
      expect(await page.locator('.remark-tally').allInnerTexts()).toEqual(['1 remark', '2 remarks, 1 open']);
      expect(await page.locator('.exchange:visible .badge').allInnerTexts()).toEqual(['open', 'answered']);
      await page.locator('.exchange > summary', { hasText: 'Why signed?' }).click();
      expect(await page.locator('.exchange[open]').innerText()).toMatch(
        /\+int links;.*Bo Berg.*Why signed.*It can be -1/s,
      );
      await page.locator('.remarked > summary', { hasText: 'Patch 1' }).click();
      await page.locator('.exchange > summary', { hasText: /changed in v2.*Name it <b>better/ }).click();
      await page.locator('#remarks').getByRole('link', { name: 'See what changed' }).click();
      await page.getByRole('heading', { name: 'Changes since v1' }).waitFor();
      const untouched = await page.locator('#remarks').innerText();
      expect(untouched).toMatch(
        /Of 3 remarks on earlier revisions, it leaves 2 untouched.*v1, Patch 2.*say why/s,
      );
      expect(untouched).not.toContain('Name it');
    },
  );

  test('on a phone, the remarks keep to the width of the page', async () => {
    const page = await visit('/dev/gauge-v1-0@example.org/series/', 'phoneWithoutPolicy');
    await page.locator('.exchange:visible > summary').first().click();
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(320);
  });
}
