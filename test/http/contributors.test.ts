import { createToken, revokeToken } from '../../src/archive/access/tokens.ts';
import { removeMail } from '../../src/archive/admin/remove.ts';
import { readStatus } from '../../src/archive/admin/status.ts';
import { tie } from '../../src/archive/contributors/addresses.ts';
import { inviteUser } from '../../src/archive/contributors/sign-in.ts';
import { WATCH_LIMITS } from '../../src/archive/contributors/watches.ts';
import { addWebhook, listWebhooks } from '../../src/archive/notifications/webhooks.ts';
import { lastActionId } from '../../src/archive/tracking/history.ts';
import { setList } from '../../src/archive/tracking/lists.ts';
import { triage } from '../../src/archive/tracking/triage.ts';
import { HOUR_MS } from '../../src/store/time.ts';
import { BOB, DAY, note, patch, reply, series } from '../assemble/traffic.ts';
import { linkIn, smtpSettings, unsubscribeIn, useMailingSite } from '../support/contributors.ts';

const site = useMailingSite();
const [ADA, OWN] = ['ada@example.org', { series: 'a0@example.org' }];
const arrive = (...mails) => site.add(mails, 'dev', true);
const setState = (id, state) =>
  triage(site.store, [{ messageId: `${id}@example.org`, wholeSeries: true }], { state, by: 'max' });
const watch = (client, kind, what, format = 'mail') => client.post('/_/watch', { kind, what, format });
const watches = () => listWebhooks(site.store.read, { watches: true });
const subjectsOf = (mails) => mails.map(({ subject }) => subject);

/** As a mail provider does it (RFC 8058): with no cookie. */
const clickOnce = (url) =>
  site.server.inject({
    method: 'POST',
    url,
    headers: { 'content-type': 'application/x-www-form-urlencoded' },
    payload: 'List-Unsubscribe=One-Click',
  });

async function linkFor(address, back?) {
  await site.client().askForLink(address, back);
  return linkIn((await site.work())[0]);
}

beforeEach(() =>
  site.add([...series('a', ['port', 'link']), patch('b', '[PATCH] uart: mend', { from: BOB })]),
);

describe('signing in', () => {
  test('the form answers alike for all, and mails only who has posted and is no list', async () => {
    await site.add([note('listed', 'Hello', { from: 'dev@lists.example.org' })]);
    const answers = [];
    for (const email of ['Ada@Example.org', 'nobody@example.org', 'dev@lists.example.org'])
      answers.push(await site.client().askForLink(email));
    expect(new Set(answers.map(({ statusCode, body }) => statusCode + body)).size).toBe(1);
    expect(await site.work()).toMatchObject([{ recipients: [ADA] }]);
    const kept = await site.store.read.selectFrom('mailed_links').selectAll().execute();
    expect(JSON.stringify(kept)).not.toContain('nobody');
    const injected = await site.client().askForLink('ada@example.org,eve@example.org');
    expect([injected.statusCode, await site.work()]).toEqual([400, []]);
  });

  test('a link survives a scanner, leads back to a page of this site, and works once', async () => {
    const link = await linkFor(ADA, '/dev/?view=all');
    const [scanner, ada, late] = [site.client(), site.client(), site.client()];
    expect((await scanner.get(link)).headers['cache-control']).toContain('no-store');
    expect((await ada.open(link)).headers.location).toBe('/dev/?view=all');
    expect((await late.open(link)).statusCode).toBe(404);
    expect(await Promise.all([scanner, ada, late].map((each) => each.isSignedIn()))).toEqual([
      false,
      true,
      false,
    ]);
    const elsewhere = await linkFor(ADA, '//evil.example.org/');
    expect((await late.open(elsewhere)).headers.location).toBe('/_/account');
  });

  test("an expired, a guessed or someone else's link does nothing", async () => {
    const bob = await site.signIn('bob@example.org');
    const link = await linkFor(ADA);
    expect((await bob.open(link)).statusCode).toBe(403);
    expect((await bob.get('/_/account')).body).not.toContain(ADA);
    const client = site.client();
    expect((await client.get(link)).statusCode).toBe(200);
    await site.set('mailed_links', { sent: Date.now() - HOUR_MS / 2 });
    for (const dead of [link, '/_/link?key=guess', '/_/link?key='])
      expect((await client.open(dead)).statusCode).toBe(404);
    expect(await client.isSignedIn()).toBe(false);
  });

  test('an address gets three links in an hour and ten in a day, and a client asks for ten in an hour', async () => {
    const counts = [];
    for (let hour = 0; hour < 5; hour++) {
      for (let at = 0; at < 4; at++) await site.client().askForLink(ADA);
      counts.push((await site.work()).length);
      await site.set('mailed_links', (eb) => ({ sent: eb('sent', '-', HOUR_MS) }));
    }
    expect(counts).toEqual([3, 3, 3, 1, 0]);
    const statuses = [];
    for (let at = 0; at < 11; at++)
      statuses.push((await site.client('192.0.2.1').askForLink(`p${at}@example.org`)).statusCode);
    expect(statuses).toEqual([...Array(10).fill(200), 429]);
  });

  test('a link is sent again after an outage', async () => {
    await site.smtp.stop();
    await site.client().askForLink(ADA);
    expect(await site.work()).toEqual([]);
    await site.smtp.start();
    await site.set('mailed_links', { due: 0 });
    const client = site.client();
    await client.open(linkIn((await site.work())[0]));
    expect(await client.isSignedIn()).toBe(true);
  });

  test('one click stops the links to an address, until its owner allows them again', async () => {
    await site.client().askForLink(ADA);
    const stop = unsubscribeIn((await site.work())[0]);
    await clickOnce(stop);
    await site.client().askForLink(ADA);
    expect(await site.work()).toEqual([]);
    await clickOnce(`${stop}&resume=true`);
    await site.signIn(ADA);
  });

  test('an invited maintainer triages, and signs in again by mail until the token is revoked', async () => {
    await inviteUser(site.store, 'max', ['read', 'state'], { email: 'max@example.org' });
    await site.client().open(linkIn((await site.work())[0]));
    const max = await site.signIn('max@example.org');
    await max.post('/_/triage', { ...OWN, state: 'deferred' });
    expect(await site.stateOf('a1')).toBe('deferred');
    await revokeToken(site.store, 'max');
    await max.askForLink('max@example.org');
    expect([await max.isSignedIn(), await site.work()]).toEqual([false, []]);
  });

  test('a token that merely names an address gives its sender no power', async () => {
    await createToken(site.store, 'ada', ['admin'], { email: ADA });
    const ada = await site.signIn(ADA);
    expect((await ada.post('/_/triage', { ...OWN, state: 'accepted' })).statusCode).toBe(403);
  });

  test('a private archive lets in the invited, and gives nothing to who has only posted', async () => {
    const earlier = await site.signIn(ADA);
    await watch(earlier, 'search', 'uart');
    const link = await linkFor(ADA);
    const client = await site.clientOf({ ...smtpSettings(site.smtp), PATCHTRAIL_PRIVATE: 'true' });
    expect((await client.open(link)).statusCode).toBe(404);
    Object.assign(client.cookies, earlier.cookies);
    for (const path of ['/dev/', '/api/v1/messages/b@example.org'])
      expect((await client.get(path)).statusCode).toBe(401);

    await client.askForLink(ADA);
    await arrive(reply('r', 'b', 'The uart is secret.'));
    expect(await site.work({ isPrivate: true })).toEqual([]);
    await client.post('/_/sign-out');
    await inviteUser(site.store, 'max', ['read'], { email: 'max@example.org' });
    await client.open(linkIn((await site.work({ isPrivate: true }))[0]));
    expect((await client.get('/dev/')).statusCode).toBe(200);
  });

  test('without SMTP, the pages say how to withdraw instead', async () => {
    const client = await site.clientOf({});
    for (const path of ['/_/sign-in', '/dev/a0@example.org/series/', '/dev/b@example.org/']) {
      const { body } = await client.get(path);
      expect(body).toContain('<code>patchtrail: withdraw</code>');
      expect(body).not.toMatch(/Send me a link|sign in by mail/);
    }
    expect((await client.askForLink(ADA)).statusCode).toBe(422);
  });
});

describe("one's own series", () => {
  test('is withdrawn or marked as replaced, and each can be undone', async () => {
    await site.add([patch('next', '[PATCH] quite another way', { at: DAY })]);
    const ada = await site.signIn(ADA);
    for (const [path, fields, state] of [
      ['withdraw', {}, 'not-applicable'],
      ['replace', { target: 'https://archive.example.org/dev/next@example.org/' }, 'superseded'],
    ] as const) {
      await ada.post(`/_/own/${path}`, { ...OWN, ...fields });
      expect(await site.stateOf('a2')).toBe(state);
      await ada.post('/_/own/undo', { action: await lastActionId(site.store.read) });
      expect(await site.stateOf('a2')).toBe('new');
    }
  });

  test('stays as a maintainer has closed it', async () => {
    const ada = await site.signIn(ADA);
    await ada.post('/_/own/withdraw', OWN);
    const action = await lastActionId(site.store.read);
    await setState('a0', 'rejected');
    expect((await ada.post('/_/own/undo', { action })).statusCode).toBe(409);
    expect((await ada.post('/_/own/withdraw', OWN)).statusCode).toBe(422);
    expect(await site.stateOf('a1')).toBe('rejected');
  });

  test("is all that a contributor can change: no form reaches someone else's", async () => {
    await site.add([reply('r', 'a1'), patch('late', '[PATCH] quite another way', { from: BOB, at: DAY })]);
    const { action } = await setState('a0', 'under-review');
    const bob = await site.signIn('bob@example.org');
    expect((await bob.get('/dev/a0@example.org/series/')).body).not.toContain('/_/own/');
    for (const [path, fields] of [
      ['withdraw', OWN],
      ['withdraw', { series: 'a1@example.org' }],
      ['replace', { ...OWN, target: 'late@example.org' }],
      ['replace', { series: 'b@example.org', target: 'a0@example.org' }],
      ['undo', { action }],
    ] as const)
      expect((await bob.post(`/_/own/${path}`, fields)).statusCode).toBe(403);
    expect((await bob.post('/_/own/withdraw', { series: 'r@example.org' })).statusCode).toBe(400);

    const forms = site.server.routeTable.filter(({ method, scope }) => method === 'POST' && scope !== 'none');
    const maintainers = forms.filter(({ url }) => url.startsWith('/_/') && !url.includes('git'));
    expect(maintainers.length).toBeGreaterThan(5);
    for (const { url } of maintainers)
      expect([url, (await bob.post(url, { ...OWN, state: 'rejected' })).statusCode]).toEqual([url, 403]);
    expect((await site.client().post('/_/own/withdraw', OWN)).statusCode).toBe(403);
    expect(await lastActionId(site.store.read)).toBe(action);
  });

  test('includes that of a second address, once that is confirmed in the browser that asked', async () => {
    const [ada, bob] = [await site.signIn(ADA), await site.signIn('bob@example.org')];
    const withdraw = async () => (await ada.post('/_/own/withdraw', { series: 'b@example.org' })).statusCode;
    await ada.post('/_/address/add', { email: 'bob@example.org' });
    const [mail] = await site.work();
    expect(mail.recipients).toEqual(['bob@example.org']);
    // Its owner must not be tricked into giving it away.
    for (const other of [bob, site.client()]) expect((await other.open(linkIn(mail))).statusCode).toBe(403);
    expect(await withdraw()).toBe(403);

    await ada.open(linkIn(mail));
    expect(await withdraw()).toBe(303);
    await bob.post('/_/address/remove', { email: ADA });
    expect(await withdraw()).toBe(403);
  });
});

describe('a watch', () => {
  test('on a series tells of replies, of a change of state once, and of later revisions', async () => {
    await watch(await site.signIn('bob@example.org'), 'series', 'a2@example.org');
    await arrive(reply('r', 'a1'), reply('other', 'b'));
    await setState('a0', 'changes-requested');
    await arrive(...series('v', ['port', 'link'], { tag: 'PATCH v2', at: DAY }));
    await setState('v0', 'rejected');
    const mails = await site.work();
    expect(mails.map(({ recipients }) => recipients.join())).toEqual(Array(4).fill('bob@example.org'));
    expect(subjectsOf(mails)).toEqual(
      [/mail above/, /changes-requested/, /v2/, /rejected/].map(expect.stringMatching),
    );
  });

  test('on a path tells of new series, and one on a search of new mail', async () => {
    const ada = await site.signIn(ADA);
    await watch(ada, 'path', 'doc/');
    expect((await ada.get('/all/?q=xylophone')).body).toContain('name="what" value="xylophone"');
    await watch(ada, 'search', 'xylophone');
    await arrive(patch('in', '[PATCH] doc: tell', { path: 'doc/a.txt' }), patch('out', '[PATCH] out: mend'));
    await arrive(reply('r', 'b', 'A xylophone?'), reply('no', 'in'));
    expect(subjectsOf(await site.work())).toEqual([/doc: tell/, /mail above/].map(expect.stringMatching));
  });

  test('by digest sends one mail a day, and none about a series to which nothing happened', async () => {
    const ada = await site.signIn(ADA);
    for (const what of ['a0', 'b']) await watch(ada, 'series', `${what}@example.org`, 'digest');
    await watch(ada, 'path', 'src/port.c', 'digest');
    await arrive(reply('r', 'a1'));
    await setState('a0', 'under-review');
    expect(await site.work()).toEqual([]);
    await site.set('webhooks', { next_digest: Date.now() });
    const [ofSeries, ofPath, ...others] = await site.work();
    expect([ofSeries.subject, others]).toEqual([expect.stringContaining('2 changes to a series'), []]);
    expect(ofPath.text).toContain('Rework the ports');
  });

  test('is stopped by one click, and by no GET, no wrong key and nobody else', async () => {
    const [ada, bob] = [await site.signIn(ADA), await site.signIn('bob@example.org')];
    for (const what of ['a0', 'a1', 'b']) await watch(ada, 'series', `${what}@example.org`);
    await arrive(reply('r', 'a1'));
    const [mail] = await site.work();
    expect(String(mail.raw)).toContain('List-Unsubscribe-Post: List-Unsubscribe=One-Click');
    const [stop, [first, second]] = [unsubscribeIn(mail), await watches()];
    await bob.get(stop);
    await clickOnce(stop.replace(`w${first.id}-`, `w${second.id}-`));
    expect((await bob.post('/_/watch/stop', { watch: first.id })).statusCode).toBe(404);
    expect(await watches()).toHaveLength(2);
    expect((await readStatus(site.store.read)).webhooks).toEqual([]);

    expect((await clickOnce(stop)).body).toContain('You are unsubscribed');
    await arrive(reply('r2', 'a1'));
    expect([await site.work(), await watches()]).toMatchObject([[], [{ series: 'b@example.org' }]]);
  });

  test('of an address that its owner removes moves to the one that is signed in', async () => {
    await watch(await site.signIn('bob@example.org'), 'search', 'xylophone');
    await site.store.write((db) => tie(db, ADA, 'bob@example.org'));
    await (await site.signIn(ADA)).post('/_/address/remove', { email: 'bob@example.org' });
    await arrive(reply('r', 'b', 'A xylophone?'));
    expect(await site.work()).toMatchObject([{ recipients: [ADA] }]);
  });

  test("that the operator set up is disabled by its mail's link", async () => {
    await addWebhook(site.store, { url: 'mailto:max@example.org', events: ['message.received'] });
    await arrive(reply('r', 'a1'));
    await clickOnce(unsubscribeIn((await site.work())[0]));
    expect(await listWebhooks(site.store.read)).toMatchObject([{ status: 'disabled' }]);
  });

  test('that mails a list gives its readers no link to stop it', async () => {
    await setList(site.store, 'dev', { address: 'Patches@example.org' });
    await addWebhook(site.store, { url: 'mailto:patches@example.org', events: ['message.received'] });
    await arrive(reply('r', 'a1'));
    const mails = await site.work();
    expect(mails).toHaveLength(1);
    expect(JSON.stringify(mails)).not.toMatch(/unsubscribe/i);
  });

  test('is refused with the cause if it is wrong, costly or one too many', async () => {
    const ada = await site.signIn(ADA);
    for (const [kind, what, cause] of [
      ['series', 'none@example.org', 'none@example.org'],
      ['path', ' ', 'a path to watch'],
      ['search', 'a (b', 'never closed'],
      ['search', 'is:open', 'such as &quot;is:open'],
      ['search', 'a*', 'at least 4 letters'],
    ])
      expect((await watch(ada, kind, what)).body).toContain(cause);
    for (let at = 0; at < WATCH_LIMITS.perPerson; at++) await watch(ada, 'search', `word${at}`);
    expect((await watch(ada, 'search', 'more')).body).toContain('which is the limit');
    expect(await watches()).toHaveLength(WATCH_LIMITS.perPerson);
  });

  test('goes with its series, and with the last mail of its owner, as their session does', async () => {
    const [ada, bob] = [await site.signIn(ADA), await site.signIn('bob@example.org')];
    await watch(ada, 'series', 'b@example.org');
    await watch(bob, 'search', 'port');
    await arrive(reply('r', 'b', 'The port?', { from: 'carol@example.org' }));
    await removeMail(site.store, ['b@example.org']);
    expect([await watches(), await site.work()]).toEqual([[], []]);
    expect([await ada.isSignedIn(), await bob.isSignedIn()]).toEqual([true, false]);
  });
});
