import { join } from 'node:path';
import { BEFORE, source, withLines } from '../../support/landing.ts';
import { mail, mbox, patchBody } from '../../support/mail.ts';
import { createRepository } from '../../support/repository.ts';

const LONG = `// <script>alert(1)</script>\n${source('lane', 30)}`;

export function wholeFileTests(site, visit) {
  beforeAll(async () => {
    const repo = createRepository(join(site.folder, 'lanes'));
    repo.commit('Start', { 'lane.c': LONG }, BEFORE);
    const body = patchBody(repo.diffOf({ 'lane.c': withLines('up', 2, LONG, 15) }));
    const mails = [
      mail({ id: 'lane@example.org', subject: '[PATCH] lane: count', body }),
      mail({
        id: 'lane-re@example.org',
        from: 'Bo <bo@example.org>',
        subject: 'Re: [PATCH] lane: count',
        parents: ['lane@example.org'],
        body: '> +\t\tp->up[0]++;\n\nCan this overflow?\n',
      }),
    ];
    await site.run(['import', '--list', 'lanes', '-'], mbox(mails));
    await site.run(['repo', 'add', '--list', 'lanes', '--publish', repo.folder]);
    await site.run(['repo', 'sync']);
  });

  test.each(['plain', 'scripted'])(
    'a hunk is widened up to the whole file, and keeps its remarks (%s)',
    async (tab) => {
      const page = await visit('/lanes/lane@example.org/', tab);
      const follow = (name) =>
        Promise.all([page.waitForNavigation(), page.getByRole('link', { name, exact: true }).click()]);
      const counts = [];
      for (let step = 0; step < 3; step++) {
        await follow('Show more lines');
        counts.push(await page.locator('.diff .code').count());
      }
      expect(counts).toEqual([8 + 40, 8 + 200, LONG.split('\n').length + 1]);
      expect(await page.locator('tr.add + tr.under').innerText()).toContain('Can this overflow?');
      await follow('File after');
      expect(await page.locator('#L1').innerText()).toContain('<script>alert(1)</script>');
      expect(await page.locator('.diff').innerText()).toContain('p->up[1]++');
      await follow('Before');
      expect(await page.locator('.diff').innerText()).not.toContain('p->up');
    },
  );

  test.each(['plain', 'scripted'])(
    'the search box leads from a line to why it is there (%s)',
    async (tab) => {
      const page = await visit('/lanes/', tab);
      await page.getByRole('searchbox').fill('lane.c:1');
      await Promise.all([page.waitForNavigation(), page.keyboard.press('Enter')]);
      expect(await page.locator('main').innerText()).toMatch(
        /Why lane.c:1.*<script>alert\(1\).*Start.*No mail in the archive/s,
      );
      await Promise.all([
        page.waitForNavigation(),
        page.getByRole('link', { name: 'In flight for this file' }).click(),
      ]);
      expect(await page.locator('main').innerText()).toContain('Only series that match file:"lane.c"');
    },
  );

  test('the pages of a file and the commands to fetch a series fit a phone', async () => {
    for (const view of [
      '?file=1&context=20',
      'files/1/after',
      'series/',
      'similar/',
      '../_/why?about=lane.c:1-9',
    ]) {
      const page = await visit(`/lanes/lane@example.org/${view}`, 'phoneWithoutPolicy');
      expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(320);
      if (view === 'series/')
        expect(await page.locator('#apply').innerText()).toContain(
          `git fetch ${site.url}/lanes/_/series.git refs/series/lane@example.org/head`,
        );
    }
  });
}
