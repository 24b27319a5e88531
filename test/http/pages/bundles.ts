import axe from 'axe-core';
import { press } from '../../support/browser.ts';

const id = (name) => `${name}@example.org`;

/** The list `work` has the series port and lane, and `many` has 120 patches. */
export function bundleTests(site, signIn, hasScript) {
  const bundleIdOf = (page) => /bundles\/(\d+)/.exec(page.url())[1];
  const shown = async (page) =>
    (
      await page
        .locator('.bundle .pick')
        .evaluateAll((boxes) => boxes.map(({ value }) => value.split('@')[0]))
    ).join(' ');
  const check = (page, name) => page.locator(`.pick[value="${id(name)}"]`).check();
  async function moveTo(page, position) {
    await page.getByLabel('Position', { exact: true }).fill(position);
    return press(page, 'Move');
  }
  async function remove(page) {
    await page.getByText('Delete the bundle').click();
    return press(page, 'Delete');
  }

  test('a bundle is made, filled, ordered, renamed, published and deleted', async () => {
    const page = await signIn('ada', hasScript, '/work/_/bundles');
    await page.getByLabel('Name of a new bundle').fill('<b>next');
    await press(page, 'Create');
    const [url, bundle] = [page.url(), bundleIdOf(page)];
    expect(await page.locator('h1').innerText()).toBe('<b>next private');

    for (const [path, said] of [
      [`/work/${id('lane-2')}/`, 'You added 1 patch to <b>next.'],
      [`/work/${id('port-0')}/series/`, 'You added 2 patches to <b>next.'],
      [`/work/${id('port-1')}/`, 'Those patches were already in <b>next.'],
    ]) {
      await page.goto(site.url + path);
      await press(page, 'Add to bundle');
      await press(page, 'Add');
      expect([page.url(), await page.getByRole('status').innerText()]).toEqual([site.url + path, said]);
    }
    await page.goto(url);
    await page.getByLabel('Message-IDs').fill('none@example.org');
    expect(await press(page, 'Add')).toBe(404);
    await page.getByLabel('Message-IDs').fill(`<${id('lane-1')}>`);
    await press(page, 'Add');
    expect(await shown(page)).toBe('lane-2 port-1 port-2 lane-1');

    if (hasScript) {
      await page.evaluate(axe.source);
      expect(await page.evaluate(async () => (await (window as any).axe.run()).violations)).toEqual([]);
    }

    await press(page, 'Move down');
    await page.locator('#down-2:focus').waitFor();
    await Promise.all([page.waitForNavigation(), page.keyboard.press('Enter')]);
    expect(await shown(page)).toBe('port-1 port-2 lane-2 lane-1');
    await check(page, 'lane-1');
    await moveTo(page, '1');
    await check(page, 'port-2');
    await press(page, 'Remove');

    await page.getByLabel('Name', { exact: true }).fill('for-next');
    await press(page, 'Rename');
    await press(page, 'Make public');
    expect(await site.json(`/bundles/${bundle}`)).toMatchObject({
      name: 'for-next',
      patches: ['lane-1', 'port-1', 'lane-2'].map(id),
    });
    await press(page, 'Make private');
    expect((await site.get(`/work/_/bundles/${bundle}`)).status).toBe(404);
    await remove(page);
    expect(await page.locator('main').innerText()).toContain('There are no bundles');
  });

  test('checked rows make a long bundle, in which an old tab loses nothing', async () => {
    const page = await signIn('eve', hasScript, '/many/?q=is:patch&sort=date');
    expect(await press(page, 'Add to bundle')).toBe(400);
    await page.goBack();
    for (const name of ['many-119', 'many-118']) await check(page, name);
    await press(page, 'Add to bundle');
    await page.getByLabel('Name of a new bundle').fill('..');
    expect(await press(page, 'Create')).toBe(400);
    await page.getByLabel('Name of a new bundle').fill('long');
    await press(page, 'Create');
    await page.getByRole('status').getByRole('link').click();
    await page.waitForURL(/bundles/);
    expect(await shown(page)).toBe('many-118 many-119');

    const inOtherTab = async (typed) => {
      const _csrf = await page.locator('[name=_csrf]').first().inputValue();
      await page.request.post(`${site.url}/_/bundle/change`, {
        form: { _csrf, bundle: bundleIdOf(page), typed },
      });
    };
    await inOtherTab(Array.from({ length: 110 }, (_, at) => id(`many-${at}`)).join(' '));
    await press(page, 'Move down');
    expect((await shown(page)).split(' ')).toHaveLength(100);
    expect(await shown(page)).toMatch(/^many-119 many-118 many-0 /);
    await check(page, 'many-119');
    await moveTo(page, '999');
    expect(await shown(page)).toMatch(/^many-99 .* many-109 many-119$/);
    await press(page, 'Move up');
    expect(await shown(page)).toMatch(/^many-118 .* many-97 many-99$/);

    await inOtherTab(id('many-110'));
    expect(await remove(page)).toBe(422);
    await page.getByRole('link', { name: 'Go back' }).click();
    await page.getByText('113 patches').waitFor();
    expect(await remove(page)).toBe(200);
  });
}
