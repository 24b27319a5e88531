import fc from 'fast-check';
import { reindex } from '../../src/archive/admin/reindex.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { rebuildMail } from '../../src/patchwork/migrate/rebuild-mail.ts';
import { readReviewers } from '../../src/archive/read/reviewers.ts';
import { requireMail } from '../../src/archive/read/mail.ts';
import { useArchive } from '../support/archive.ts';
import { diff, mail, patchBody } from '../support/mail.ts';
import { toPatchworkMail } from '../support/patchwork-mock.ts';

const archive = useArchive();
const REVIEW = 'Reviewed-by: Grace Hopper <grace@example.org>';
const RECEIVED = 'Received: from a.example.org by lists.example.org; 2 Mar 2020 10:00:01 +0000\n';
const MARK = 'X-Patchwork-Id: 12\n';

const withTag = (body, tag = REVIEW) => body.replace('\n---\n', `\n${tag}\n---\n`);
const patch = (top, body, fields = {}) =>
  Buffer.concat([
    Buffer.from(top),
    mail({ id: 'p@example.org', subject: '[PATCH] port: rename a field', body, ...fields }),
  ]);
const original = (fields = {}) => patch(RECEIVED, `${patchBody()}-- \n2.39.5\n`, fields);
const served = (body = withTag(patchBody()), fields = {}) => patch(MARK + RECEIVED, body, fields);
const rebuilt = (fields = {}) => rebuildMail(toPatchworkMail(12, original(fields)));

async function shown(messageId = 'p@example.org') {
  const record = (await archive.records()).find((each) => each.messageId === messageId);
  const { id } = await requireMail(archive.store.read, messageId);
  return { copy: id, conflicts: record.conflicts, trailers: record.trailers.map(({ key }) => key) };
}

test('the original is shown and nothing conflicts, in any order and after a reindex', async () => {
  const order = fc.shuffledSubarray([0, 1, 2, 3], { minLength: 4 });
  const runs = fc.sample(fc.tuple(order, fc.boolean()), { seed: 14, numRuns: 10 });
  for (const [run, [positions, isOneBatch]] of runs.entries()) {
    const fields = { id: `p${run}@example.org` };
    const later = withTag(withTag(patchBody()), 'Tested-by: Bo Li <bo@example.org>');
    const copies = [original(fields), served(undefined, fields), served(later, fields), rebuilt(fields)];
    const mails = positions.map((at) => copies[at]);
    for (const batch of isOneBatch ? [mails] : mails.map((each) => [each])) await archive.add(batch);
  }
  const expected = runs.map(([positions], run) => ({
    copy: run * 4 + positions.indexOf(0) + 1,
    conflicts: 0,
    trailers: ['Signed-off-by'],
  }));
  const all = () => Promise.all(runs.map((_, run) => shown(`p${run}@example.org`)));
  expect(await all()).toEqual(expected);
  await reindex(archive.store, extract);
  expect(await all()).toEqual(expected);
});

test('a review counts once while only the tagged copy is there', async () => {
  const from = 'Grace Hopper <grace@example.org>';
  const reply = mail({
    id: 'r@example.org',
    subject: 'Re: x',
    from,
    parents: ['p@example.org'],
    body: `${REVIEW}\n`,
  });
  await archive.add([served(), reply]);
  const row = await requireMail(archive.store.read, 'p@example.org');
  expect(await readReviewers(archive.store.read, [row])).toHaveLength(1);
});

describe('the first copy stays, and the second conflicts', () => {
  const otherDiff = patchBody(diff('src/port.c', 'int tbl_size;', 'int backdoor;'));
  test.each([
    ['a marked mail with another diff', original(), served(otherDiff)],
    [
      'a sender marks a copy with an invented review',
      original(),
      patch(RECEIVED + MARK, withTag(patchBody())),
    ],
    ['a sender had marked the first mail', patch(RECEIVED + MARK, withTag(patchBody())), original()],
    ['an "original" with another diff', rebuilt(), patch(RECEIVED, otherDiff)],
    [
      'an "original" with one more tag',
      served(),
      patch(RECEIVED, withTag(patchBody(), 'Acked-by: X <x@example.org>')),
    ],
    [
      'an "original" with a tag in its signature',
      rebuilt(),
      patch(RECEIVED, `${patchBody()}-- \n${REVIEW}\n`),
    ],
    [
      'an "original" without a tag that was sent',
      rebuildMail(toPatchworkMail(12, patch('', withTag(patchBody())))),
      original(),
    ],
    ['an "original" without the sign-off', served(), patch(RECEIVED, patchBody().replace(/Signed.*\n/, ''))],
    ['an "original" in another thread', rebuilt(), original({ parents: ['other@example.org'] })],
    [
      'an "original" that asks to be ignored',
      rebuilt(),
      original({ headers: { 'X-Patchwork-Hint': 'ignore' } }),
    ],
  ])('%s', async (_, first, second) => {
    await archive.add([first]);
    await archive.add([second]);
    expect(await shown()).toMatchObject({ copy: 1, conflicts: 1 });
  });
});

test('a mail for which Patchwork kept no header gets one, and its values cannot add fields', async () => {
  const stored = toPatchworkMail(12, original(), {
    headers: {},
    name: '[v2,1/3] port: x\nCc: evil@example.org',
  });
  await archive.add([rebuildMail(stored)]);
  expect(await archive.records()).toMatchObject([
    {
      messageId: 'p@example.org',
      kind: 'patch',
      subject: '[PATCH v2 1/3] port: x Cc: evil@example.org',
      from: { name: 'Ada Lovelace', email: 'ada@example.org' },
    },
  ]);
});
