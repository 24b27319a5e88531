import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createToken, revokeToken } from '../../src/archive/access/tokens.ts';
import { reindex } from '../../src/archive/admin/reindex.ts';
import { readReply } from '../../src/archive/commands/read-reply.ts';
import { addWatch } from '../../src/archive/contributors/watches.ts';
import { indexAllPending } from '../../src/archive/index/pipeline.ts';
import { hideMail, unhideMail } from '../../src/archive/moderation/hide.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { requireMail } from '../../src/archive/read/mail.ts';
import { addRepository } from '../../src/archive/repositories/repositories.ts';
import { syncRepository } from '../../src/archive/repositories/sync.ts';
import { lastActionId, readHistory, undo } from '../../src/archive/tracking/history.ts';
import { addCheck } from '../../src/archive/tracking/checks.ts';
import { resumeFromBackup } from '../../src/store/admin/restored.ts';
import { DAY_MS, HOUR_MS } from '../../src/store/time.ts';
import { ADA, BOB, CAROL, patch, reply, series } from '../assemble/traffic.ts';
import { linkIn, useMailingSite } from '../support/contributors.ts';
import { useDns } from '../support/dkim.ts';
import { deliverLive } from '../support/live-mail.ts';
import { createRepository } from '../support/repository.ts';

const site = useMailingSite();
const dns = useDns();
const MAX = 'Max Planck <max@example.org>';
const ago = (time) => new Date(Date.now() - time).toUTCString();
const say = (id, from, body, { under = 'a1', ...fields }: any = {}) =>
  reply(id, under, body, { from, date: ago(0), ...fields });
const deliver = (...mails) => deliverLive(site.store, dns, mails);
const commandsOf = async (id) => (await site.json(`/messages/${id}@example.org/commands`)).items;
const outcomesOf = async (id) => (await commandsOf(id)).map(({ status, reason }) => reason ?? status);
const states = () => Promise.all(['a1', 'a2'].map(site.stateOf));
const historyOf = async (id) =>
  readHistory(site.store.read, await requireMail(site.store.read, `${id}@example.org`));

/** Sends a signed reply, and gives what became of its commands. */
async function command(id, from, body, fields?) {
  await deliver(dns.sign(say(id, from, body, fields)));
  expect(await site.work()).toEqual([]);
  return outcomesOf(id);
}

beforeEach(async () => {
  await site.add(series('a', ['port', 'link']));
  await createToken(site.store, 'max', ['state'], { email: 'max@example.org' });
});

test('an author withdraws their series, even under review, as an action that can be undone', async () => {
  await command('review', MAX, 'pw-bot: ur');
  expect(await command('w', ADA, 'Sorry.\n\npatchtrail: withdraw not needed')).toEqual(['done']);
  expect(await states()).toEqual(['not-applicable', 'not-applicable']);
  const entry = (await historyOf('a1')).at(-1);
  expect(entry).toMatchObject({
    by: 'ada@example.org (author)',
    note: 'Withdrawn by its author: not needed',
  });
  expect(await commandsOf('w')).toMatchObject([{ action: entry.action, target: 'a1@example.org' }]);
  expect(await command('again', ADA, 'patchtrail: withdraw')).toEqual([
    'the series is not open: it is not-applicable',
  ]);
  await undo(site.store, entry.action, 'max');
  expect(await states()).toEqual(['under-review', 'under-review']);
});

test('an author names the series that replaces theirs, which must be theirs too', async () => {
  await site.add([
    patch('new', '[PATCH] quite another way', { at: 600 }),
    patch('bobs', '[PATCH] a third way', { at: 600, from: BOB }),
  ]);
  expect(await command('r1', ADA, 'patchtrail: replaced-by bobs@example.org')).toEqual([
    expect.stringContaining('is not from ada@example.org'),
  ]);
  expect(await command('r2', ADA, 'patchtrail: replaced by <new@example.org>')).toEqual(['done']);
  expect(await states()).toEqual(['superseded', 'superseded']);
});

test("a token's address sets states, delegates and asks for a retest, in the order of the mail", async () => {
  await deliver(
    dns.sign(say('z', MAX, 'pw-bot: defer')),
    dns.sign(say('m', MAX, 'pw-bot: cr\npatchtrail: delegate max\npatchtrail: retest build')),
  );
  await site.work();
  expect(await outcomesOf('m')).toEqual(['done', 'done', 'done']);
  expect(await states()).toEqual(['changes-requested', 'changes-requested']);
  expect((await historyOf('a2')).map(({ by, kind }) => `${by} ${kind}`)).toEqual(
    ['state', 'state', 'delegate', 'retest'].map((kind) => `max ${kind}`),
  );
});

test('a retest names a context only if a check of the series has it', async () => {
  await addCheck(site.store, { messageId: 'a2@example.org' }, { context: 'build', state: 'fail' }, 'ci');
  await command('m', MAX, 'patchtrail: retest build\npatchtrail: retest please, the runner was down');
  const retests = (await site.events()).filter(({ type }) => type.includes('retest'));
  expect(retests.map(({ data }) => data.context)).toEqual(['build', null]);
});

test('MAINTAINERS lets a maintainer command the patches in their files, and a reviewer none', async () => {
  const repo = createRepository(join(site.folder, 'repo'));
  repo.commit('Start', {
    'src/port.c': 'int port;\n',
    'src/link.c': 'int link;\n',
    MAINTAINERS: `PORTS\nM:\t${BOB}\nR:\t${CAROL}\nF:\tsrc/port.c\n`,
  });
  const { id } = await addRepository(site.store, { list: 'dev', path: repo.folder, ref: 'HEAD' });
  await syncRepository(site.store, id);
  expect(await command('c', CAROL, 'pw-bot: reject')).toEqual([expect.stringContaining('only a maintainer')]);
  expect(await command('b', BOB, 'pw-bot: reject', { under: 'a0' })).toEqual(['done']);
  expect(await states()).toEqual(['rejected', 'new']);
  expect(await historyOf('a1')).toMatchObject([{ by: 'bob@example.org (maintainer)' }]);
});

test("a refused command changes nothing, and says why on its mail's page as text", async () => {
  await createToken(site.store, 'ci', ['checks'], { email: 'bob@example.org' });
  await createToken(site.store, 'far', ['state'], { email: 'bob@example.org', lists: ['other'] });
  await createToken(site.store, 'gone', ['state'], { email: 'bob@example.org' });
  await revokeToken(site.store, 'gone');
  const refusals = [
    [BOB, 'patchtrail: withdraw', 'only its sender can do this'],
    [BOB, 'pw-bot: reject', 'only a maintainer'],
    [ADA, 'pw-bot: accept', 'only a maintainer'],
    [MAX, 'pw-bot: <b>old', 'got &quot;&lt;b>old&quot;'],
    [MAX, 'patchtrail: delegate', "expected a user's name"],
    [MAX, 'patchtrail: delegate nobody', 'expected the name of a valid token'],
    [MAX, 'pw-bot: reject', 'more than 3 days old', { date: ago(4 * DAY_MS) }],
  ] as const;
  for (const [at, [from, body, reason, fields]] of refusals.entries()) {
    await command(`r${at}`, from, body, fields);
    const { body: page } = await site.client().get(`/dev/r${at}@example.org/`);
    expect(/was refused: .*/.exec(page)[0]).toContain(reason);
  }
  expect(await historyOf('a0')).toEqual([]);
});

test('a command waits for the patch that it answers, but not for ever', async () => {
  expect(await command('early', MAX, 'pw-bot: nap', { under: 'late' })).toEqual([]);
  expect(await command('lost', MAX, 'pw-bot: rfc', { under: 'never' })).toEqual([]);
  await site.add([patch('late', '[PATCH] late: come')]);
  for (const id of ['early', 'lost'])
    await readReply(site.store, `${id}@example.org`, { sendsMail: true, now: Date.now() + HOUR_MS });
  expect(await site.stateOf('late')).toBe('not-applicable');
  expect(await outcomesOf('lost')).toEqual(['the mail answers no patch or series that the archive has']);
});

test('a signed mail commands once, however it is sent again', async () => {
  const headerList = 'from:subject:date:in-reply-to:references';
  const signed = await dns.sign(say('m', MAX, 'pw-bot: reject'), { headerList });
  await deliver(signed);
  await site.work();
  await undo(site.store, (await commandsOf('m'))[0].action, 'max');

  const renamed = Buffer.from(String(signed).replace('<m@', '<replay@'));
  await deliver(signed, Buffer.from(`X-Loop: again\n${signed}`), renamed);
  expect(await site.work()).toEqual([]);
  expect(await outcomesOf('replay')).toEqual(['the same signed mail came before']);
  expect(await states()).toEqual(['new', 'new']);
});

test('a signature that leaves out which mail is answered is not enough', async () => {
  await deliver(dns.sign(say('m', MAX, 'pw-bot: reject'), { headerList: 'from:subject:date:message-id' }));
  expect(await site.work()).toMatchObject([{ recipients: ['max@example.org'] }]);
  expect((await site.client().get('/dev/m@example.org/')).body).toMatch(/verified by.*nothing proves/s);
  expect(await states()).toEqual(['new', 'new']);
});

test('importing, even as news, reindexing, unhiding and restoring command nothing', async () => {
  const withdrawal = (id) => dns.sign(say(id, ADA, `patchtrail: withdraw ${id}`));
  const imported = await withdrawal('imported');
  await site.add([imported]);
  await site.add([await withdrawal('news')], 'dev', true);
  await deliver(Buffer.from(`X-Loop: again\n${imported}`), withdrawal('hidden'));
  await hideMail(site.store, ['hidden@example.org'], { by: 'max' });
  expect(await site.work()).toEqual([]);
  await unhideMail(site.store, ['hidden@example.org'], { by: 'max' });
  await indexAllPending(site.store, extract);
  await reindex(site.store, extract);
  expect(await site.work()).toEqual([]);

  await deliver(withdrawal('backed-up'));
  await site.store.write((db) => resumeFromBackup(db, site.store));
  expect(await site.work()).toEqual([]);
  expect(await states()).toEqual(['new', 'new']);
});

describe('an unverified sender', () => {
  test('confirms by a link, which a GET does not spend and which works once', async () => {
    await deliver(say('w', ADA, 'patchtrail: withdraw xylophone'));
    const [mail, ...others] = await site.work();
    expect([mail.recipients, others]).toEqual([['ada@example.org'], []]);
    expect(String(mail.raw)).not.toContain('xylophone');
    const client = site.client();
    expect((await client.get(linkIn(mail))).body).toMatch(/withdraw xylophone.*port: widen the counter/);
    expect([await outcomesOf('w'), await states()]).toEqual([['unconfirmed'], ['new', 'new']]);

    expect((await client.open(linkIn(mail))).headers.location).toBe('/all/w@example.org/');
    expect([await outcomesOf('w'), await site.stateOf('a1')]).toEqual([['done'], 'not-applicable']);
    expect(await client.isSignedIn()).toBe(false);
    await undo(site.store, (await commandsOf('w'))[0].action, 'max');
    expect((await client.open(linkIn(mail))).statusCode).toBe(404);
    await site.work();
    expect(await states()).toEqual(['new', 'new']);
  });

  test('is refused after a day, without SMTP, and with no mail if a verified one would be', async () => {
    await deliver(say('late', ADA, 'patchtrail: withdraw'), say('other', BOB, 'patchtrail: withdraw'));
    const [mail, ...others] = await site.work();
    expect(others).toEqual([]);
    await site.set('mail_commands', { created: Date.now() - DAY_MS });
    expect((await site.client().open(linkIn(mail))).statusCode).toBe(404);
    await deliver(say('mute', MAX, 'pw-bot: reject'));
    expect(await site.work({ sendsMail: false })).toEqual([]);
    expect((await Promise.all(['late', 'other', 'mute'].map(outcomesOf))).flat()).toEqual(
      ['did not confirm it in time', 'only its sender', 'cannot mail a link'].map(expect.stringContaining),
    );
    expect(await states()).toEqual(['new', 'new']);
  });

  test('who is suspect commands nothing, and the forged person gets few mails and can still sign in', async () => {
    await command('real', MAX, 'Hello');
    await deliver(...[0, 1, 2, 3, 4].map((at) => say(`forged${at}`, MAX, `pw-bot: reject ${at}`)));
    expect(await site.find('is:suspect')).toHaveLength(5);
    expect(await site.work()).toHaveLength(3);
    expect(await outcomesOf('forged4')).toEqual([expect.stringContaining('too many links')]);
    expect(await states()).toEqual(['new', 'new']);
    await site.signIn('max@example.org');
  });
});

test('mail about a suspect series says that it may be forged', async () => {
  await command('real', ADA, 'Hello');
  await addWatch(site.store, 'max@example.org', { kind: 'search', what: 'is:suspect', format: 'mail' });
  await addWatch(site.store, 'max@example.org', { kind: 'path', what: 'doc/', format: 'digest' });
  await deliver(patch('forged', '[PATCH] doc: tell', { path: 'doc/a.txt', date: ago(0) }));
  expect(await site.work()).toMatchObject([{ subject: expect.stringContaining('(may be forged) New mail') }]);
  await site.set('webhooks', { next_digest: Date.now() });
  expect((await site.work())[0].text).toContain('from Ada Lovelace (may be forged)');
});

test('the button that confirms a suspect mail answers once that has taken effect', async () => {
  await command('real', ADA, 'Hello');
  await deliver(say('away', ADA, 'From another server'));
  const { token } = await createToken(site.store, 'grace', ['state']);
  const grace = site.client();
  await grace.get('/_/sign-in');
  await grace.post('/_/sign-in', { token });
  expect((await grace.get('/dev/away@example.org/')).body).toContain('may be forged');
  const lastAction = await lastActionId(site.store.read);
  const worker = sleep(300).then(() => indexAllPending(site.store, extract));
  await grace.post('/_/confirm', { mail: 'away@example.org', verdict: 'confirmed', lastAction });
  const { body } = await grace.get('/dev/away@example.org/');
  await worker;
  expect(body).toContain('confirmed by a maintainer');
});
