import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { reindex } from '../../src/archive/admin/reindex.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { port, useProject, withLines } from '../support/landing.ts';
import { mail, patchBody } from '../support/mail.ts';
import { createSigner } from '../support/patatt.ts';

const project = useProject();
const folder = mkdtempSync(join(tmpdir(), 'patchtrail-test-'));
const [own, other] = [createSigner(folder, 'ada@example.org'), createSigner(folder, 'ada@example.org')];
afterAll(() => rmSync(folder, { recursive: true }));

const patch = (id, day = 1) =>
  mail({
    id: `${id}@example.org`,
    subject: `[PATCH] ${id}`,
    headers: { Received: `by mx.example.org; ${day} Mar 2020 10:00:00 +0000` },
    body: patchBody(),
  });
const withFooter = (raw) =>
  Buffer.from(`${raw}\n-- \nMailing list info: https://lists.example.org/listinfo/dev\n`);
const results = async () =>
  Object.fromEntries(
    (await project.records()).map(({ messageId, authenticity }) => [
      messageId.split('@')[0],
      authenticity.by ?? authenticity.result,
    ]),
  );

test("the key of a sender's first mail counts from its second use, and a changed byte or another key is suspect", async () => {
  await project.add([own.sign(patch('a'))]);
  expect(await results()).toEqual({ a: 'unverified' });
  const changed = Buffer.from(own.sign(patch('c')).toString().replace('num_ports', 'num_parts'));
  await project.add([withFooter(own.sign(patch('b'))), changed, other.sign(patch('d')), patch('e')]);
  await project.add([own.sign(patch('g', 10)), other.sign(patch('f', 20))]);
  await reindex(project.store, extract);
  expect(await results()).toEqual({
    a: 'patatt',
    b: 'patatt',
    c: 'suspect',
    d: 'suspect',
    e: 'unverified',
    f: 'suspect',
    g: 'patatt',
  });
});

test('a signature with a second address counts for a sender of that name, and not for who passes it on', async () => {
  // git send-email moves the author into the body if the sender differs.
  const sentBy = (sender, id) =>
    own
      .sign(patch(id))
      .toString()
      .replace(/^(From: .*)([^]*?\n\n)/m, `From: ${sender}$2$1\n\n`);
  const [home, bob] = ['Ada Lovelace <ada@home.example.org>', 'Bob Kahn <bob@example.org>'];
  const sent = [sentBy(home, 'a'), sentBy(home, 'b'), sentBy(bob, 'c'), sentBy(bob, 'd')];
  await project.add(
    [...sent, sentBy(home, 'e').replace('num_ports', 'num_parts')].map((text) => Buffer.from(text)),
  );
  expect(await results()).toEqual({
    a: 'patatt',
    b: 'patatt',
    c: 'unverified',
    d: 'unverified',
    e: 'suspect',
  });
});

test('a key that replaces another is suspect for a week, and then its series take effect', async () => {
  const revision = (version, day) =>
    other.sign(
      patch(`v${version}`, day)
        .toString()
        .replace(/\[PATCH\] v\d/, `[PATCH v${version}] count`),
    );
  await project.add([own.sign(patch('a')), own.sign(patch('b')), revision(1, 2), revision(2, 3)]);
  expect(await results()).toMatchObject({ v1: 'suspect', v2: 'suspect' });
  await project.add([other.sign(patch('c', 9))]);
  expect(await project.find('is:verified')).toHaveLength(5);
  expect(await project.record('v1')).toMatchObject({ state: 'superseded' });
});

test('a key that appears for a known sender counts only after a week', async () => {
  await project.add([patch('old'), own.sign(patch('a')), own.sign(patch('b', 7))]);
  expect(await project.find('is:verified')).toEqual([]);
  await project.add([own.sign(patch('c', 8))]);
  expect(await results()).toEqual({ old: 'unverified', a: 'patatt', b: 'patatt', c: 'patatt' });
});

test("a repository's key counts at once, and shuts out the keys that it does not name", async () => {
  await project.add([own.sign(patch('a'))]);
  project.repo.commit('Add a key', { '.keys/ed25519/example.org/ada/default': own.key });
  await project.sync();
  expect(await results()).toEqual({ a: 'patatt' });
  project.repo.commit('Replace the key', { '.keys/ed25519/example.org/ada/default': other.key });
  await project.sync();
  await project.add([other.sign(patch('b')), own.sign(patch('c'))]);
  expect(await results()).toEqual({ a: 'patatt', b: 'patatt', c: 'suspect' });
});

test("a suspect copy of a patch does not take the patch's landing", async () => {
  const files = port(withLines('count', 8));
  const copy = (id, fields = {}) => project.patch(id, 'port: count', files, fields);
  const forged = copy('forged', { subject: '[PATCH v2] port: count', date: '3 Mar 2020 10:00:00 +0000' });
  await project.add([own.sign(patch('first')), own.sign(copy('real')), other.sign(forged)]);
  project.repo.commit('port: count', files);
  await project.sync();
  expect(await project.outcomes()).toMatchObject({ real: expect.stringMatching(/^accepted/) });
  expect((await project.record('forged')).landed).toEqual([]);
});
