import { join } from 'node:path';
import { pino } from 'pino';
import { backUp, restoreArchive } from '../../src/archive/admin/backup.ts';
import { redact } from '../../src/archive/admin/redact.ts';
import { reindex } from '../../src/archive/admin/reindex.ts';
import { expireEvents } from '../../src/archive/events/retention.ts';
import { indexAllPending } from '../../src/archive/index/pipeline.ts';
import { hideMail, unhideMail } from '../../src/archive/moderation/hide.ts';
import { replayEvents } from '../../src/archive/notifications/replay.ts';
import { addWebhook, listWebhooks } from '../../src/archive/notifications/webhooks.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { requireMail } from '../../src/archive/read/mail.ts';
import { addRepository } from '../../src/archive/repositories/repositories.ts';
import { syncRepository } from '../../src/archive/repositories/sync.ts';
import { correct } from '../../src/archive/tracking/corrections.ts';
import { setList } from '../../src/archive/tracking/lists.ts';
import { renderThreadFeed } from '../../src/http/lore/atom.ts';
import { leased } from '../../src/queue/jobs.ts';
import { readSmtpServer } from '../../src/settings/smtp.ts';
import { openStore } from '../../src/store/open.ts';
import { DAY_MS } from '../../src/store/time.ts';
import { createSender } from '../../src/webhooks/sender.ts';
import { notifyJobs } from '../../workers/notifier.ts';
import { patchtrail } from '../support/cli.ts';
import { useDns } from '../support/dkim.ts';
import { source, useProject } from '../support/landing.ts';
import { deliverLive } from '../support/live-mail.ts';
import { mail } from '../support/mail.ts';
import { useScene } from '../support/scene.ts';
import { startSmtp } from '../support/smtp.ts';

const project = useProject();
const scene = useScene();
const dns = useDns(['example.org']);
const PORT = { 'src/port.c': source().replaceAll('log_', 'trace_') };
const LINK = { 'lib/link.c': source('link').replaceAll('reset_', 'restart_') };
const COVER = 'cover@example.org';

let smtp, sender;
beforeEach(async () => {
  smtp = await scene.keep(startSmtp(), (each) => each.stop());
  const settings = { SMTP_URL: `smtp://127.0.0.1:${smtp.port}`, SMTP_FROM: 'patches@example.org' };
  sender = await scene.keep(createSender({ smtp: readSmtpServer(settings) }), (each) => each.close());
});

/** Runs two new workers at once, and returns all the mail that has been taken. */
async function deliver(store = project.store) {
  const addressing = { archiveId: 'archive', origin: 'https://example.org' };
  const work = async () => {
    const jobs = leased(store, notifyJobs(store, sender, addressing, pino({ enabled: false })));
    for (let due; (due = await jobs.due()).length > 0;) for (const id of due) await jobs.run(id);
  };
  await Promise.all([work(), work()]);
  return smtp.taken;
}

const thank = (list = 'dev') => setList(project.store, list, { address: `${list}@example.org`, thank: true });
const sync = (list = 'dev') => project.sync(undefined, { list, commitUrl: 'https://example.org/commit/{}' });
/** git drops the milliseconds, so this rounds up. */
const daysAgo = (days) => new Date(Date.now() + 1000 - days * DAY_MS).toISOString();
const landPort = (days = 0) => project.repo.commit('port: trace', PORT, { date: daysAgo(days) });
const landLink = () => project.repo.commit('link: restart', LINK, { date: daysAgo(0) });
const single = (fields = {}) => project.patch('one', 'port: trace', PORT, fields);
const twoPatches = () => [
  mail({ id: COVER, subject: '[PATCH 0/2] Rename calls', parents: ['idea@example.org'] }),
  project.patch('one', '', PORT, { subject: '[PATCH 1/2] port: trace', parents: [COVER] }),
  project.patch('two', '', LINK, { subject: '[PATCH 2/2] link: restart', parents: [COVER] }),
];

async function post(...mails) {
  await thank();
  await sync();
  await project.add(mails, 'dev', true);
}

async function forcePush() {
  project.repo.git(['commit', '--quiet', '--amend', '--no-edit'], { GIT_COMMITTER_DATE: daysAgo(-0.01) });
  await sync();
}

test('a series is thanked for in its thread when its last patch lands', async () => {
  await post(...twoPatches());
  const first = landPort();
  await sync();
  expect(await deliver()).toEqual([]);
  const second = landLink();
  await sync();
  expect(await deliver()).toMatchObject([
    {
      recipients: ['ada@example.org', 'dev@example.org'],
      subject: 'Re: [PATCH 0/2] Rename calls',
      inReplyTo: `<${COVER}>`,
      references: ['<idea@example.org>', `<${COVER}>`],
    },
  ]);
  const [{ text, headers }] = smtp.taken;
  expect(text).toContain(`[1/2] port: trace\n      ${first}\n      https://example.org/commit/${first}\n`);
  expect(text).toContain(`[2/2] link: restart\n      ${second}\n`);
  expect(headers.get('auto-submitted')).toBe('auto-generated');
});

test('only once, after a cross-post, a force-push, a revert, a second landing and a reindex', async () => {
  await post(single());
  await thank('other');
  await sync('other');
  await project.add([mail({ id: 'x@example.org' })], 'other', true);
  await project.add([single()], 'other', true);
  landPort();
  await sync();
  await sync('other');
  expect(await deliver()).toHaveLength(1);
  await expireEvents(project.store, Date.now() + 1);

  await forcePush();
  project.repo.git(['revert', '--no-edit', 'HEAD'], {
    GIT_AUTHOR_NAME: 'Max',
    GIT_AUTHOR_EMAIL: 'max@example.org',
  });
  await sync();
  landPort();
  await sync();
  project.repo.git(['reset', '--quiet', '--hard', 'HEAD~3']);
  await sync();
  await sync('other');
  expect(await project.outcomes()).toMatchObject({ one: 'new' });
  landPort();
  await sync();
  await reindex(project.store, extract);
  expect(await project.outcomes()).toMatchObject({ one: 'accepted patch-id' });
  expect(await deliver()).toHaveLength(1);
});

test.each([
  [
    'a first sync',
    () =>
      project
        .add([single()], 'dev', true)
        .then(() => landPort())
        .then(() => sync()),
  ],
  [
    'an import',
    async () => {
      const patch = single();
      await sync();
      landPort();
      await sync();
      await project.add([patch]);
      await sync();
    },
  ],
  [
    'a late mail for an old commit',
    async () => {
      const patch = single();
      landPort(8);
      await post(patch);
      await sync();
    },
  ],
  [
    'a late mail for a commit from before the option was on',
    async () => {
      const patch = single();
      landPort(1);
      await post(patch);
      await sync();
    },
  ],
  [
    'a clone that catches up',
    async () => {
      await post(single());
      landPort(91);
      await sync();
    },
  ],
  [
    'a landing before the option was on',
    async () => {
      await post(single());
      await setList(project.store, 'dev', { thank: false });
      landPort();
      await sync();
      await thank();
    },
  ],
])('%s causes no thanks, nor does a force-push after it', async (_, act) => {
  await thank();
  await act();
  await forcePush();
  expect(await project.outcomes()).toEqual({ one: 'accepted patch-id' });
  expect(await deliver()).toEqual([]);
});

test.each([
  ['an old commit', 8, 0],
  ["today's commit", 0, 1],
])('a correction that names %s', async (_, days, count) => {
  await post(single());
  await project.store.write((db) => db.updateTable('webhooks').set({ created: 0 }).execute());
  const date = daysAgo(days);
  const target = project.repo.commit('Other work', LINK, { date, author: 'Max <max@example.org>' });
  await sync();
  await correct(project.store, 'one@example.org', {
    kind: 'landed',
    target,
    note: null,
    by: 'max',
    force: true,
  });
  expect(await deliver()).toHaveLength(count);
});

test.each([
  ['a redacted address', {}, () => redact(project.store, extract, ['ada@example.org'], { by: 'max' })],
  [
    'a mail that only claims its sender',
    { from: 'Ada Lovelace via X <eve@example.org>', headers: { 'X-Original-From': 'ada@example.org' } },
    () => {},
  ],
])('%s gets no thanks', async (_, fields, act) => {
  await post(single(fields));
  landPort();
  await sync();
  expect(await listWebhooks(project.store.read)).toMatchObject([{ pending: 1 }]);
  await act();
  expect(await deliver()).toEqual([]);
});

test('a commit that waited on another branch is thanked for', async () => {
  await post(single());
  landPort(60);
  await sync();
  expect(await deliver()).toHaveLength(1);
});

test('a restored archive does not thank again, and thanks for what lands later', async () => {
  await post(single(), project.patch('other', 'link: restart', LINK));
  const file = join(project.folder, 'backup');
  await backUp(project.store, file, extract);
  landPort(0.01);
  await sync();
  expect(await deliver()).toHaveLength(1);

  const open = (path) => scene.keep(openStore({ file: path }), (store) => store.close());
  const restored = await open(scene.path('restored'));
  await restoreArchive(await open(file), restored, extract);
  landLink();
  const { id } = await addRepository(restored, { list: 'dev', path: project.repo.folder, ref: 'HEAD' });
  expect(await syncRepository(restored, id)).toMatchObject({ read: 2 });
  expect((await deliver(restored)).map(({ inReplyTo }) => inReplyTo)).toEqual([
    '<one@example.org>',
    '<other@example.org>',
  ]);
});

test('a suspect series gets no thanks', async () => {
  await post();
  await deliverLive(project.store, dns, [dns.sign(mail({ id: 'own@example.org' }))]);
  await deliverLive(project.store, dns, [single()]);
  landPort();
  await sync();
  expect(await project.record('one')).toMatchObject({
    authenticity: { result: 'suspect' },
    state: 'accepted',
  });
  expect(await deliver()).toEqual([]);
});

test('hidden mail gets no thanks, even when it is back', async () => {
  await post(single());
  landPort();
  await sync();
  await hideMail(project.store, ['one@example.org'], { by: 'max' });
  expect(await deliver()).toEqual([]);
  await unhideMail(project.store, ['one@example.org'], { by: 'max' });
  await indexAllPending(project.store, extract);
  await sync();
  expect(await project.outcomes()).toEqual({ one: 'accepted patch-id' });
  expect(await deliver()).toEqual([]);
});

test('a subject adds no header, and no line to the text', async () => {
  const encoded = (text) => `=?utf-8?b?${btoa(text)}?=`;
  await post(single({ subject: `[PATCH] ${encoded(`x\r\nCc: eve@example.org ${encoded('\r\nBcc: x')}`)}` }));
  landPort();
  await sync();
  const [{ raw, recipients, subject }] = await deliver();
  expect(recipients).toEqual(['ada@example.org', 'dev@example.org']);
  expect(subject).toMatch(/^Re: \[PATCH\] x Cc: eve@example.org = \?utf-8/);
  expect(raw.toString()).not.toMatch(/^(?:Bcc|Cc: eve)/m);
});

test('a refused mail is tried again under the same Message-ID', async () => {
  await post(single());
  landPort();
  await sync();
  for (smtp.answer of [451, 550]) {
    await project.store.write((db) => db.updateTable('outbox').set({ due: 0 }).execute());
    await deliver();
  }
  smtp.answer = 250;
  const [{ id }] = await listWebhooks(project.store.read);
  expect(await replayEvents(project.store, id, { since: '2020-01-01' })).toBe(0);
  await replayEvents(project.store, id, { failed: true });
  const [taken] = await deliver();
  expect(smtp.offered.map(({ messageId }) => messageId)).toEqual(Array(3).fill(taken.messageId));
});

test.each([
  ['as it was', (raw) => raw],
  ['with another Message-ID', (raw) => raw.replace(/^Message-ID:\s+\S+/im, 'Message-ID: <new@example.org>')],
])('thanks that come back %s join the thread and do nothing', async (_, change) => {
  await post(...twoPatches());
  landPort();
  landLink();
  await sync();
  const [{ raw }] = await deliver();
  await addWebhook(project.store, { url: 'mailto:dev@example.org' });
  const read = async () => ({
    events: await project.events(),
    turns: await project.store.read
      .selectFrom('series_status')
      .select(['state', 'waiting_on', 'waiting_since'])
      .execute(),
  });
  const before = await read();
  await project.add([Buffer.from(change(raw.toString()))], 'dev', true);
  expect((await project.records()).map(({ thread }) => thread)).toEqual(Array(4).fill(COVER));
  expect(await read()).toEqual(before);
  expect(await project.store.read.selectFrom('report_keys').selectAll().execute()).toEqual([]);
  expect(await deliver()).toHaveLength(1);
});

test("a thread's feed gains one entry when its series has landed", async () => {
  await sync();
  await project.add(twoPatches());
  const feed = async () => {
    const row = await requireMail(project.store.read, COVER);
    return renderThreadFeed(project.store, { row, list: 'dev', archiveUrl: 'https://example.org' });
  };
  const ids = async () => (await feed()).match(/(?<=<id>)mid:[^<]*/g);
  const before = await ids();
  landPort();
  await sync();
  expect(await ids()).toEqual(before);
  const commit = landLink();
  await sync();
  expect(await feed()).toMatch(
    new RegExp(`Landed: \\[PATCH 0/2\\] Rename calls.*${commit.slice(0, 12)} link`, 's'),
  );
  await forcePush();
  expect(await ids()).toEqual(['mid:one%40example.org#landed', ...before]);
});

test('thanks are off by default, need an address, and follow it', async () => {
  const env = { PATCHTRAIL_DATA: join(project.folder, 'own') };
  const set = (...args) => patchtrail(['list', 'set', 'dev', ...args], { env });
  const refusal = { stderr: expect.stringContaining('the list "dev" needs an address') };
  expect(await set('--thank')).toMatchObject(refusal);
  expect((await set('--address', 'dev@example.org')).stdout).toMatch(/Thanks: +no/);
  expect((await set('--thank')).stdout).toMatch(/Thanks: +yes/);

  await thank();
  await expect(setList(project.store, 'dev', { address: null })).rejects.toThrow('needs an address');
  await setList(project.store, 'dev', { address: 'new@example.org' });
  expect(await listWebhooks(project.store.read)).toMatchObject([{ url: 'mailto:new@example.org' }]);
  await setList(project.store, 'dev', { address: null, thank: false });
  expect(await listWebhooks(project.store.read)).toEqual([]);
});
