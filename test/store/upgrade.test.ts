// Archives that the releases wrote, asked through the routes and commands as their users would.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sql } from 'kysely';
import { Webhook } from 'standardwebhooks';
import { readStatus } from '../../src/archive/admin/status.ts';
import { EVENT_TYPES } from '../../src/store/durable-schema.ts';
import { useArchive } from '../support/archive.ts';
import { patchtrail, startDaemon } from '../support/cli.ts';
import { listGetRoutes, pathsOf } from '../support/every-route.ts';
import { mail, mbox } from '../support/mail.ts';
import { eventually } from '../support/processes.ts';
import { startReceiver } from '../support/receiver.ts';
import { fixture, openReleased, RELEASED } from '../support/released.ts';
import { createSampleRepository } from '../support/sample-repository.ts';
import { startSmtp } from '../support/smtp.ts';

const empty = useArchive();

const schemaOf = async ({ read, saveAs }) => {
  const sqlite = sql`select name, sql from sqlite_schema order by name`;
  const postgres = sql`select table_name, column_name, data_type, is_nullable from information_schema.columns
    where table_schema = current_schema() order by 1, 2`;
  return (await (saveAs ? sqlite : postgres).execute(read)).rows;
};

/** Gives the means to ask an archive as the release's administrator, with the release's token. */
function clientOf(daemon, { tokens }) {
  const call = (path, body?) =>
    daemon.get(path, {
      method: body ? 'POST' : 'GET',
      redirect: 'manual',
      headers: { authorization: `Bearer ${tokens.max}`, ...(body && { 'content-type': 'application/json' }) },
      body: body && JSON.stringify(body),
    });
  return { call, json: async (path, body?) => (await call(path, body)).json() };
}

/** A later release may add fields, and must keep those that were there. */
async function expectSameAnswers({ json }, { answers }) {
  for (const [path, answer] of Object.entries(answers))
    expect({ [path]: await json(path) }).toMatchObject({ [path]: answer });
}

/** Asks each route for all the things that its parameters can name, and gives the statuses of each. */
async function askEveryRoute({ call, json }, { commit }) {
  await call('/api/v1/bundles', { name: 'all', list: 'dev', public: true, patches: ['port-0@example.org'] });
  const idsAt = async (path) => (await json(`/api/${path}/`)).map(({ id }) => id);
  const first = async (kind, name) => (await idsAt(`${kind}/?project=dev&msgid=${name}@example.org&`))[0];
  const [patch, cover] = [await first('patches', 'port-1'), await first('covers', 'port-0')];
  const [bundle] = await idsAt('bundles');
  const mails = ['port-v2-1', 'wrapped', 'log', 'trace'].map((name) => `${name}@example.org`);
  const idOf = {
    patch: [patch],
    cover: [cover],
    project: ['dev'],
    webhook: [1],
    series: (await idsAt('series')).slice(0, 1),
    people: (await idsAt('people')).slice(0, 1),
    user: (await idsAt('users')).slice(0, 1),
    bundle: [bundle],
  };
  const values = {
    version: ['1.3'],
    list: ['dev'],
    email: ['ada@example.org'],
    role: ['authored'],
    index: [0],
    epoch: ['0.git'],
    copy: (await json('/api/v1/moderation/mails?status=hidden')).items.map(({ copy }) => copy),
    side: ['after'],
    file: [1],
    messageId: mails,
    commit: [commit],
    bundle: [bundle],
    owner: ['max'],
    name: ['all'],
    comment: [...(await idsAt(`patches/${patch}/comments`)), ...(await idsAt(`covers/${cover}/comments`))],
    check: await idsAt(`patches/${patch}/checks`),
  };
  const rests = { static: 'swagger-ui.css', patch: 'port-1@example.org/', cover: 'port-0@example.org/' };
  const queries = {
    'v1/why': `?commit=${commit}`,
    '_/why': `?about=${commit}`,
    'mailman/urls': '?mlist=dev@example.org',
    'info/refs': '?service=git-upload-pack',
  };
  const answers = [];
  for (const route of await listGetRoutes(empty.store)) {
    const statuses = [];
    for (const path of pathsOf(route, { values, idOf, rests })) {
      const response = await call(path + (queries[route.split('/').slice(-2).join('/')] ?? ''));
      await response.arrayBuffer();
      statuses.push(response.status);
    }
    answers.push({ route, statuses });
  }
  expect(answers.filter(({ statuses }) => Math.max(...statuses) >= 500)).toEqual([]);
  return answers;
}

async function run(env, line, input?) {
  const { status, stdout, stderr } = await patchtrail(line.split(' '), { env, input });
  expect({ line, status, stderr }).toMatchObject({ status: 0 });
  return stdout;
}

async function expectCommandsAnswer(env) {
  expect(JSON.parse(await run(env, 'status --json'))).toMatchObject({
    setAside: { count: 1 },
    mailboxes: [{ uid: 2, skipped: { 'not-list-mail': 1 } }],
    repositories: [{ matched: 1 }],
  });
  expect(await run(env, 'token list')).toMatch(/max[^]*ci/);
  expect(await run(env, 'search removed:tbl_size state:rejected check:fail reviewed-by:grace')).toContain(
    'port-1@',
  );
  expect(await run(env, 'search is:landed')).toContain('trace@');
  expect(await run(env, 'history port-1@example.org')).toContain('Slow');
  expect(await run(env, 'show port-0@example.org --am')).toContain('Reviewed-by: Grace Hopper');
  expect(await run(env, 'queue')).toContain('clock: retime');
  expect(await run(env, 'import --list dev -', mbox([mail({ id: 'gone@example.org' })]))).toContain(
    '1 removed',
  );
}

describe.each(RELEASED)('format %s', (format) => {
  // The first release also counted a review that was given in someone else's name.
  const isMended = (key) => format === '1' && key === 'tally';
  const released = JSON.parse(String(fixture(`${format}.json.gz`)), (key, value) =>
    isMended(key) ? undefined : value,
  );
  const events = released.answers['/api/v1/events?limit=1000'].items;
  const settingsOf = ({ settings, folder }) => ({
    PATCHTRAIL_DATA: folder,
    ...settings,
    PATCHTRAIL_PUBLIC_URL: released.publicUrl,
  });
  let old;
  let daemon;
  afterEach(async () => {
    await daemon?.stop();
    await old?.close();
    old = daemon = undefined;
  });

  async function openWithRepository() {
    old = await openReleased(format);
    const repo = createSampleRepository(join(old.folder, 'repo'));
    repo.landTrace();
    await old.store.write((db) => db.updateTable('repositories').set({ path: repo.folder }).execute());
  }

  test('has every kind of event that its release knew', () => {
    const known = EVENT_TYPES.slice(0, { 1: 8, 2: 14 }[format]);
    expect(new Set(events.map(({ type }) => type))).toEqual(new Set(known));
  });

  test('gives the answers that its release gave, and answers every route and command', async () => {
    await openWithRepository();
    // A change to the schema without a migration shows here.
    expect(await schemaOf(old.store)).toEqual(await schemaOf(empty.store));
    daemon = await startDaemon(settingsOf(old), ['run', '--role', 'api']);
    await expectSameAnswers(clientOf(daemon, released), released);
    await askEveryRoute(clientOf(daemon, released), released);
    await expectCommandsAnswer(settingsOf(old));
  });

  test('finds discussions by exact words at once, and ranks them once the daemon has read the mail again', async () => {
    await openWithRepository();
    expect(await run(settingsOf(old), 'search --discussions retime')).toContain('clock: retime');
    daemon = await startDaemon(settingsOf(old));
    const { json } = clientOf(daemon, released);
    await eventually(async () =>
      expect(await json('/api/v1/discussions?q=reworking+ports&limit=1')).toMatchObject({
        items: [{ title: 'port: rework the driver', series: 2 }],
        hints: [],
      }),
    );
  });

  test('restores from a backup, which stays as it is', async () => {
    const file = join(empty.folder, 'old.sqlite');
    writeFileSync(file, fixture(`${format}.sqlite.gz`));
    expect(await patchtrail(['restore', file], { env: settingsOf(empty) })).toMatchObject({ status: 0 });
    expect(readFileSync(file).equals(fixture(`${format}.sqlite.gz`))).toBe(true);
    daemon = await startDaemon(settingsOf(empty), ['run', '--role', 'api']);
    await expectSameAnswers(clientOf(daemon, released), released);
  });

  test('delivers what waited, replays its events in every format, and catches up with no events', async () => {
    await openWithRepository();
    const [receiver, chat, smtp] = [await startReceiver(), await startReceiver(), await startSmtp()];
    try {
      await old.store.write(async (db) => {
        await db
          .updateTable('webhooks')
          .set({ url: receiver.url })
          .where('format', '=', 'standard')
          .execute();
        await db.deleteFrom('sources').where('kind', '<>', 'imap').execute();
      });
      const mailing = { SMTP_URL: `smtp://127.0.0.1:${smtp.port}`, SMTP_FROM: 'patches@example.org' };
      const env = { ...settingsOf(old), ...mailing };
      daemon = await startDaemon(env, ['run', '--role', 'api', '--role', 'worker']);
      const { call, json } = clientOf(daemon, released);
      await call('/api/v1/webhooks/1/resume', {});
      await eventually(() => expect(receiver.calls.length).toBeGreaterThanOrEqual(events.length));
      const verified = receiver.calls.map(({ body, headers }) =>
        new Webhook(released.secret).verify(body, headers),
      );
      expect(verified).toMatchObject(events.map(({ type, timestamp, data }) => ({ type, timestamp, data })));
      const dataOf = (start) =>
        verified.flatMap(({ type, data }: any) => (type.startsWith(start) ? data : []));
      for (const { review } of dataOf('review.')) expect(review.senderMatch).toBeDefined();
      for (const { dependsOn, base } of dataOf('series.')) expect([dependsOn, base]).not.toContain(undefined);

      for (const target of [`${chat.url} --format chat --allow-private`, 'mailto:max@example.org']) {
        const { id } = JSON.parse(await run(env, `webhook add ${target} --json`));
        await run(env, `webhook replay ${id} --since 2020-01-01`);
      }
      await call('/api/v1/webhooks/1/replay', { since: '2020-01-01' });
      await eventually(() =>
        expect([receiver.calls.length / 2, chat.calls.length, smtp.taken.length]).toEqual(
          Array(3).fill(events.length),
        ),
      );

      await eventually(async () =>
        expect(await readStatus(old.store.read)).toMatchObject({ outdated: 0, backlog: 0 }),
      );
      expect((await json('/api/v1/events?limit=1000')).items).toMatchObject(events);
      await run(env, 'list set dev --clonable');
      await run(env, `repo add --list dev --publish ${join(old.folder, 'repo')}`);
      await run(env, 'repo sync');
      await run(env, 'hide port-2@example.org');
      const answers = await askEveryRoute({ call, json }, released);
      // The moderators' page takes only a session, no link was mailed, and no repository here has SHA-256 ids.
      const failing = answers.filter(({ statuses }) => Math.min(...statuses) >= 400);
      expect(failing.filter(({ route }) => !/^\/_\/(moderation|link)|sha256/.test(route))).toEqual([]);
      await run(env, 'unhide port-2@example.org');
      await expectCommandsAnswer(env);
    } finally {
      receiver.close();
      chat.close();
      await smtp.stop();
    }
  });
});
