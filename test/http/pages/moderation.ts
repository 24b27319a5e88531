import axe from 'axe-core';
import { press } from '../../support/browser.ts';
import { mail, mbox } from '../../support/mail.ts';
import { eventually } from '../../support/processes.ts';

export function moderationTests(site, visit) {
  const statusOf = async (name) => (await site.get(`/junk/${name}@example.org/`)).status;
  const from = '"<b>Seller" <seller@shop.example.org>';
  let token;
  beforeAll(async () => {
    const mails = ['ad-1', 'ad-2'].map((name) =>
      mail({ id: `${name}@example.org`, from, subject: '<i>Watches' }),
    );
    await site.run(['import', '--list', 'junk', '-'], mbox([...mails, mail({ id: 'fine@example.org' })]));
    token = (await site.run(['token', 'create', 'mod', '--scope', 'read,moderate'])).stdout.trim();
  });
  async function signIn(path, tab) {
    const page = await visit(`/_/sign-in?back=${encodeURIComponent(path)}`, tab);
    await page.getByLabel('Token').fill(token);
    await press(page, 'Sign in');
    return page;
  }

  test('a mail is hidden and its sender blocked, and what that withholds is released', async () => {
    const page = await signIn('/junk/ad-1@example.org/', 'plain');
    await page.getByText('Hide this mail').click();
    await page.getByLabel('Also block').check();
    await press(page, 'Hide');
    expect(await page.locator('.rows').innerText()).toMatch(/blocked seller@shop.example.org.*hid 1 mail/s);
    expect(await statusOf('ad-1')).toBe(404);
    await press(page, 'Unhide');
    await eventually(async () => expect(await statusOf('ad-1')).toBe(200));

    await site.run(
      ['import', '--list', 'junk', '-'],
      mail({ id: 'ad-3@example.org', from, subject: '<i>More' }),
    );
    await page.goto(`${site.url}/_/moderation?view=blocked`);
    expect([await press(page, 'Release'), await statusOf('ad-3')]).toEqual([400, 404]);
    await page.goBack();
    await page.getByLabel('Select <i>More').check();
    await press(page, 'Release');
    await eventually(async () => expect(await statusOf('ad-3')).toBe(200));
    await page.getByRole('link', { name: 'Blocked senders' }).click();
    await press(page, 'Unblock');
    expect(await page.locator('main').innerText()).toContain('No sender is blocked.');
  });

  test('someone who is not signed in is led to sign in, and then back', async () => {
    const page = await visit('/_/moderation?view=senders');
    await page.getByLabel('Token').fill(token);
    await press(page, 'Sign in');
    expect(page.url()).toBe(`${site.url}/_/moderation?view=senders`);
  });

  test("a search's matches are hidden after they were shown", async () => {
    const page = await signIn('/junk/?q=subject:watches', 'phoneWithoutPolicy');
    await press(page, 'Hide all matches');
    expect([await page.locator('h1').innerText(), await statusOf('ad-2')]).toEqual(['Hide 2 mails?', 200]);
    await press(page, 'Hide 2 mails');
    expect([await statusOf('ad-2'), await statusOf('fine')]).toEqual([404, 200]);
    for (const view of ['hidden', 'senders', 'history']) {
      await page.goto(`${site.url}/_/moderation?view=${view}`);
      await page.evaluate(axe.source);
      expect(await page.evaluate(async () => (await (window as any).axe.run()).violations)).toEqual([]);
    }
    expect((await site.get('/_/moderation')).status).toBe(403);
  });
}
