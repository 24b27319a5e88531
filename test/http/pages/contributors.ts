import { press } from '../../support/browser.ts';
import { linkIn, unsubscribeIn } from '../../support/contributors.ts';
import { eventually } from '../../support/processes.ts';
import { patch } from '../../assemble/traffic.ts';

const IDA = 'Ida Rhodes <ida@example.org>';
const OWN = '/dev/idas@example.org/';

export const CONTRIBUTOR_MAILS = [patch('idas', '[PATCH] abacus: count the beads', { from: IDA })];

export function contributorTests(site, visit, smtp) {
  const nextMail = (subject) =>
    eventually(() => {
      const mail = smtp.taken.find((each) => subject.test(each.subject));
      expect(mail?.recipients).toEqual(['ida@example.org']);
      return mail;
    });
  const stateNow = async () => (await site.json('/messages/idas@example.org')).state;

  test('with no script, a contributor signs in, watches, withdraws and unsubscribes', async () => {
    const page = await visit(OWN);
    const expectText = async (text) => expect(await page.locator('main').innerText()).toContain(text);
    await page.getByText('Withdraw or watch this series').click();
    await page.getByRole('link', { name: 'sign in by mail' }).click();
    await page.getByLabel('Your address').fill('ida@example.org');
    await press(page, 'Send me a link');
    const link = linkIn(await nextMail(/Sign in/));
    await visit(link);
    await press(page, 'Sign in');
    expect(page.url()).toBe(site.url + OWN);

    await press(page, 'Watch by mail');
    await expectText('You watch this series by mail');
    await page.getByLabel('Note').fill('Beads are out');
    await press(page, 'Withdraw the series');
    await expectText('Withdrawn by its author: Beads are out');
    expect(await stateNow()).toBe('not-applicable');
    const told = await nextMail(/not-applicable/);
    await press(page, 'Undo');
    expect(await stateNow()).toBe('new');

    await visit('/fabric-dev/retry-v2-0@example.org/series/');
    expect(await page.getByRole('button', { name: /Withdraw|replaced|Apply/ }).count()).toBe(0);

    await page.context().clearCookies();
    await visit(link);
    await expectText('This link has been used');
    await visit(unsubscribeIn(told));
    await press(page, 'Unsubscribe');
    await expectText('You are unsubscribed');
    expect((await site.run(['webhook', 'list', '--watches', '--json'])).stdout).toBe('');
  });
}
