import { press } from '../../support/browser.ts';

/** Says what covers the focused element, if anything does. */
const findCover = (page) =>
  page.evaluate(() => {
    const focused = document.activeElement;
    const form = document.querySelector('form.for-rows');
    const [own, sticky] = [focused.getBoundingClientRect(), form.getBoundingClientRect()];
    const isUnder = !form.contains(focused) && own.top < sticky.bottom && own.bottom > sticky.top;
    return isUnder || own.top < 0 ? focused.outerHTML : null;
  });

export function bulkTests(site, signIn, hasScript) {
  test('a bulk action is undone where nobody has changed it since, and the page names the rest', async () => {
    const page = await signIn('ada', hasScript, '/work/?q=is:patch');
    for (const box of await page.locator('.pick').all()) await box.check();
    await page.getByLabel('State', { exact: true }).selectOption('deferred');
    await press(page, 'Apply');
    await site.run(['state', 'port-2@example.org', 'rejected', '--by', 'eve']);
    await press(page, 'Undo');
    expect(await page.getByRole('status').innerText()).toMatch(
      /^Undone, on 3 mails.*1 mail was changed later.*part 2.*: eve set rejected/s,
    );
    expect(await site.find('list:work is:patch NOT state:new')).toEqual(['port-2@example.org']);

    await page.goto(`${site.url}/work/port-0@example.org/series/`);
    expect(await page.locator('.history').textContent()).toMatch(
      /eve set rejected on patch 2.*ada set deferred on patch 2.*ada set deferred on patch 1 \(undone/s,
    );
    const history = page.locator('details:has(.history)');
    for (const name of ['Undo: eve set rejected', 'Undo on the remaining 1 mail']) {
      await history.evaluate((details) => (details.open = true));
      await press(page, name);
      expect(await page.getByRole('status').innerText()).toMatch(/^Undone, on 1 mail/);
    }
    expect(await site.find('list:work is:patch NOT state:new')).toEqual([]);
  });

  test.each([
    [1280, '?q=is:patch'],
    [720, '?view=all'],
    [320, '?q=is:patch'],
    [360, '?view=all'],
  ])('at %i px, the sticky form of %s never hides the focus', async (width, query) => {
    const page = await signIn('eve', hasScript, `/many/${query}`);
    const size = page.viewportSize();
    await page.setViewportSize({ width, height: 500 });
    try {
      const box = page.locator('.pick').nth(20);
      await box.check();
      for (const key of [...Array(hasScript ? 10 : 0).fill('k'), ...Array(25).fill('Shift+Tab')]) {
        await page.keyboard.press(key);
        expect(await findCover(page)).toBeNull();
      }
      const form = page.locator('form.for-rows');
      expect(await form.evaluate((each) => each.scrollHeight - each.clientHeight)).toBe(0);

      await box.focus();
      const top = await page.evaluate(() => scrollY);
      expect((await form.boundingBox()).y).toBe(0);
      await page.getByLabel('State', { exact: true }).focus();
      expect(await page.evaluate(() => scrollY)).toBe(top);

      const [own, area] = [await box.boundingBox(), await box.locator('..').boundingBox()];
      expect(Math.min(area.width, area.height)).toBeGreaterThanOrEqual(width < 700 ? 44 : 24);
      if (width < 700) expect(own.width).toBeGreaterThanOrEqual(24);
    } finally {
      await page.setViewportSize(size);
    }
  });

  test.each([
    ['ada', 'may write only on work, and this is on many'],
    ['rex', 'lacks the scope "state"'],
  ])('%s is told why there is no form', async (name, reason) => {
    const page = await signIn(name, hasScript);
    for (const path of [
      '?view=all',
      '?q=is:patch',
      'many-1@example.org/',
      'many-1@example.org/series/',
      '_/bundles',
    ]) {
      await page.goto(`${site.url}/many/${path}`);
      expect(await page.locator('.no-form').innerText()).toContain(reason);
      expect(await page.locator('form.triage').count()).toBe(0);
    }
  });
}
