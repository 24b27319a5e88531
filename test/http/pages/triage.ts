import { createServer } from 'node:http';
import { join } from 'node:path';
import { createToken, revokeToken } from '../../../src/archive/access/tokens.ts';
import { readStoreLocation } from '../../../src/settings/settings.ts';
import { openStore } from '../../../src/store/open.ts';
import { press } from '../../support/browser.ts';
import { newArchiveSettings } from '../../support/database.ts';
import { diff, mail, mbox, patchBody, series } from '../../support/mail.ts';
import { createRepository } from '../../support/repository.ts';
import { bulkTests } from './bulk.ts';
import { bundleTests } from './bundles.ts';

const PATCH = '/work/port-1@example.org/';
const choose = (page, label, option) =>
  page.getByLabel(label, { exact: true }).and(page.locator('select')).selectOption(option);

const MANY = Array.from({ length: 120 }, (_, at) =>
  mail({
    id: `many-${at}@example.org`,
    subject: `[PATCH] part${at}: tidy it`,
    date: new Date(Date.UTC(2020, 0, 1, at)).toUTCString(),
    body: patchBody(diff(`part${at}/main.c`)),
  }),
);

export function triageTests(site, visit) {
  const tokens = {};
  let [store, commit] = [] as any[];

  beforeAll(async () => {
    await site.run(['import', '--list', 'work', '-'], mbox([...series('port'), ...series('lane')]));
    await site.run(['import', '--list', 'many', '-'], mbox(MANY));
    const repo = createRepository(join(site.folder, 'repo'));
    commit = repo.commit('Start', {
      'src/port-1.c': 'a\n',
      'src/port-2.c': 'a\n',
      'src/lane-1.c': 'a\n',
      'src/lane-2.c': 'a\n',
    });
    await site.run(['repo', 'add', '--list', 'work', repo.folder]);
    store = await openStore(readStoreLocation(await newArchiveSettings(site.folder)));
    tokens['ada'] = (
      await site.run(['token', 'create', 'ada', '--email', 'Ada <ada@example.org>', '--list', 'work'])
    ).stdout.trim();
    tokens['eve'] = (await createToken(store, 'eve', ['state'])).token;
    tokens['rex'] = (await createToken(store, 'rex', ['read'])).token;
  });
  afterAll(() => store.close());

  /** The records of all mail, which hold every state, delegate, revision and landing. */
  const picture = async () => (await site.json('/search?limit=1000')).items;
  const record = (name) => site.json(`/messages/${name}@example.org`);
  async function signIn(name, hasScript, path = PATCH) {
    const page = await visit(path, hasScript ? 'scripted' : 'plain');
    await page.getByRole('link', { name: 'Sign in' }).click();
    await page.getByLabel('Token').fill(tokens[name]);
    await press(page, 'Sign in');
    expect(page.url()).toBe(site.url + path);
    return page;
  }

  describe.each([true, false])('with JavaScript %s', (hasScript) => {
    test('each kind of write is made, shown and undone', async () => {
      const page = await signIn('ada', hasScript);
      const before = await picture();
      async function expectUndone() {
        await press(page, 'Undo');
        expect(await page.getByRole('status').innerText()).toMatch(/^Undone/);
        expect(await picture()).toEqual(before);
      }

      await choose(page, 'State', 'changes-requested');
      await page.getByLabel('Note').first().fill('<b>Split it');
      await press(page, 'Apply');
      expect(await page.locator('.history').textContent()).toContain(
        'ada set changes-requested: <b>Split it',
      );
      expect(await (await page.request.get(`${site.url}/work/_/mine`)).text()).toMatch(
        /as the author.*port: rework/,
      );
      await expectUndone();

      for (const [kind, target, expected] of [
        ['landed', commit.slice(0, 12), { state: 'accepted', landed: [{ commit }] }],
        ['revises', '<lane-1@example.org>', { series: { previous: 'lane-0@example.org' } }],
      ] as const) {
        await page.getByText('Correct a revision').click();
        await choose(page, 'Correction', kind);
        await page.getByLabel('Message-ID, commit or link').fill(target);
        await press(page, 'Correct');
        expect(await record('port-1')).toMatchObject(expected);
        await expectUndone();
      }

      await page.goto(`${site.url}${PATCH}series/`);
      await choose(page, 'Delegate', 'ada');
      await press(page, 'Apply');
      expect((await record('port-2')).delegate).toBe('ada');
      expect(await page.locator('.history').textContent()).toMatch(
        /ada handed it to ada on the series.*on patch 1: <b>Split/s,
      );
      expect(await (await page.request.get(`${site.url}/work/_/mine`)).text()).toMatch(
        /Handed to me.*port: rework.*as the author/,
      );
      await expectUndone();

      await page.goto(`${site.url}/work/`);
      if (hasScript) await page.getByLabel('Select all').check();
      else for (const box of await page.getByRole('checkbox').all()) await box.check();
      await choose(page, 'State', 'deferred');
      await choose(page, 'Delegate', 'eve');
      await press(page, 'Apply');
      expect(await site.find('is:patch state:deferred delegate:eve')).toHaveLength(4);
      await expectUndone();

      await page.goto(`${site.url}/work/?q=is:patch+s:lane`);
      if (hasScript) for (const key of 'jjkx') await page.keyboard.press(key);
      else await page.getByRole('checkbox').first().check();
      await choose(page, 'State', 'rejected');
      await press(page, 'Apply');
      expect(await site.find('is:patch state:rejected')).toEqual(['lane-2@example.org']);
      await expectUndone();

      await page.goto(`${site.url}/_/account`);
      await press(page, 'Sign out');
      expect(await page.getByRole('link', { name: 'Sign in' }).count()).toBe(1);
    });

    test('a write from another origin, without its CSRF token, on another list or after revoking changes nothing', async () => {
      const name = `ned ${hasScript}`;
      tokens[name] = (await createToken(store, name, ['state'], { lists: ['work'] })).token;
      const [page, before] = [await signIn(name, hasScript), await picture()];
      const form = await page.getByRole('form', { name: 'Triage' }).evaluate((element) => element.outerHTML);
      const apply = async () => {
        await choose(page, 'State', 'rejected');
        return [await press(page, 'Apply'), await page.locator('.notice').innerText()];
      };
      const applyAfter = async (edit) => {
        await page.goto(site.url + PATCH);
        await edit(page.getByRole('form', { name: 'Triage' }));
        return apply();
      };

      // Another port is another origin, to which the browser still sends the cookie.
      const elsewhere = createServer((_, response) =>
        response.setHeader('content-type', 'text/html').end(form.replace('action="', `action="${site.url}`)),
      );
      await new Promise<void>((resolve) => elsewhere.listen(0, '127.0.0.1', resolve));
      await page
        .goto(`http://127.0.0.1:${(elsewhere.address() as any).port}/`)
        .finally(() => elsewhere.close().closeAllConnections());
      expect([
        await apply(),
        await applyAfter((own) => own.locator('[name=_csrf]').evaluate((input) => input.remove())),
        await applyAfter((own) =>
          own.locator('[name=mail]').evaluate((input) => (input.value = 'lanes-1@example.org')),
        ),
        await applyAfter(() => revokeToken(store, name)),
      ]).toEqual(
        ['another site', 'csrf', 'only on work', 'not signed in'].map((cause) => [
          403,
          expect.stringMatching(new RegExp(cause, 'i')),
        ]),
      );
      expect(await picture()).toEqual(before);
    });

    bulkTests(site, signIn, hasScript);
    bundleTests(site, signIn, hasScript);
  });

  test('the command line names the mails that an undo left', async () => {
    const { stderr } = await site.run(['state', '--query', 'list:many (s:part1 OR s:part2)', '--to', 'rfc']);
    await site.run(['state', 'many-2@example.org', 'rejected', '--by', 'eve']);
    const undone = await site.run(['undo', /undo (\d+)/.exec(stderr)[1], '--json']);
    expect(JSON.parse(undone.stdout)).toEqual({
      messageId: 'many-1@example.org',
      state: 'new',
      delegate: null,
    });
    expect(undone.stderr).toContain('left <many-2@example.org> as it is, because eve set rejected later');
    expect((await site.run(['history', 'many-2@example.org'])).stdout).toMatch(/set rfc +1 of 2/);
  });

  test('the second of two people sees what the first did, and can still go on', async () => {
    const page = await signIn('eve', false, '/fabric-dev/lanes-1@example.org/');
    await site.run([
      'state',
      '--query',
      'mid:lanes-1@example.org',
      '--to',
      'rejected',
      '--note',
      'Too slow',
      '--by',
      'ada',
    ]);
    await choose(page, 'State', 'accepted');
    await page.getByLabel('Note').first().fill('Fine');
    expect(await press(page, 'Apply')).toBe(409);
    expect(await page.locator('.history').innerText()).toMatch(
      /ada set rejected on port: record the number.*: Too slow/,
    );
    expect((await record('lanes-1')).state).toBe('rejected');
    await press(page, 'Apply anyway');
    expect(await page.locator('.history').innerText()).toMatch(/eve set accepted: Fine.*ada set rejected/s);
  });
}
