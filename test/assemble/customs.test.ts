// Lists where patches are attached, new versions come as replies, and nobody signs off.
import fc from 'fast-check';
import { assembled, seriesOf } from './outcome.ts';
import { ADA, BOB, change, DAY, note, patch, reply, series } from './traffic.ts';
import { attachment, multipart, parse } from '../patch/parse.ts';
import { diff } from '../support/mail.ts';

const formatted = (subject, changes) =>
  `From ${'3a'.repeat(20)} Mon Sep 17 00:00:00 2001\nFrom: ${ADA}\nSubject: ${subject}\n\nWhy.\n---\n${changes}`;
const attached = (text, files) =>
  multipart(`\n${text}`, ...Object.entries(files).map(([name, content]) => attachment(name, content)));
const slots = (count) => diff('src/ring.c', 'int slots = 4;', `int slots = ${count};`);
const REWRITE = diff('src/ring.c', 'char ring[4];', 'char *ring;');
const inline = (text, changes = slots(16)) => ({ body: `> Why?\n\n${text}\n\n${changes}` });
const RING = 'ring: more slots';
const first = note('p', RING, { body: `Four is too few.\n\n${slots(8)}` });
const answer = (id, fields, under = 'p', at = DAY) => note(id, `Re: ${RING}`, { under, at, ...fields });
const kindOf = async (fields, subject = `Re: [PATCH] ${RING}`) =>
  (await parse({ subject, parents: ['p@example.org'], ...fields })).kind;

describe('a diff in a reply, without a sign-off', () => {
  test.each([
    'Updated diff below. ok?',
    "Here's v2, rebased on top of master, as you suggested.",
    'Fixed. New diff:',
    'I put a bug in the patch. Here is a new one.',
    'Another version of this patch, with a shorter loop.',
    'Please find attached the revised\npatch. I will look at the pool later.',
    'v3: use a constant.',
    'The patch is updated below.',
    'Done. OK for trunk?',
    'Regtested on x86_64, ok for trunk?',
    'Changes in v2:\n- use a constant',
    'How about this?\n\nChangeLog:\n\n\t* src/ring.c (slots): Raise.',
  ])('is a patch under "%s"', async (text) => {
    expect(await kindOf(inline(text))).toBe('patch');
  });

  test.each([
    'How about this?',
    'Something like this, untested. Is that ok?',
    'I will send an updated patch with this:',
    'Here is what I would change in v2:',
    'Please fold this into the new version:',
    'Here is a small fix on top of v2.',
    'Incremental diff below, ok?',
    'Your updated patch needs this:',
    'Here is the updated version of that hunk:',
    'Here is the new version that I pushed.',
    'The final diff is below.',
    'Diff from v2 below.',
    'Does it look OK to both of you?',
    'Updated patch looks good. One nit:',
    'The new version breaks the build, see below.',
    'This is needed in addition, ok?',
    'Another patch I had in mind fills the ring.',
    'Is this ok for you?',
    'Sorry.\n\nFrom: Ada\nTo: dev\nSubject: [PATCH v2] ring: more slots',
    'Does the change below make sense, based on v2?',
    'Instead of sending v2 I just post a diff below.',
    '> Updated diff below.\n\nThis is shorter:',
  ])('stays a reply under "%s"', async (text) => {
    expect(await kindOf(inline(text))).toBe('reply');
  });

  test.each([
    ['patch', 'The attached fixes it.', '0001-Grow.patch', formatted('[PATCH] Grow', slots(8))],
    ['patch', 'How about this?', 'v2-0001-Grow.patch', formatted('[PATCH v2] Grow', slots(8))],
    ['patch', 'Thanks.', 'ring-v2.diff', slots(8)],
    ['patch', 'The attached patch fixes it.', 'ring.diff', slots(8)],
    ['patch', 'Thanks for the review. Fixed.', 'ring.diff', slots(8)],
    ['reply', 'Here is a fix for your patch.', 'ring.diff', slots(8)],
    ['reply', 'Can you try the attached patch?', 'ring.diff', slots(8)],
    ['reply', 'I suggest something like this.', '0001-Grow.patch', formatted('[PATCH] Grow', slots(8))],
    ['reply', 'Oops.', '0001-fixup-Grow.patch', formatted('[PATCH] fixup! Grow', slots(8))],
    ['reply', 'A typo, to go on top.', 'v2-0002-Typo.patch', formatted('[PATCH v2 2/2] Typo', slots(8))],
  ])('is a %s under "%s" as %s', async (kind, text, name, content) => {
    expect(await kindOf(attached(text, { [name]: content }), 'Re: BUG #7: overflow')).toBe(kind);
  });
});

test('the header that Mew cites above a quote names no author', async () => {
  const cited = `From: ${BOB}\nSubject: [PATCH] Grow\nDate: Mon, 2 Mar 2020 09:00:00 +0000\n\n> Why?\n\n`;
  const answered = (text) => parse({ subject: 'Re: [PATCH] Grow', body: `${cited}${text}\n\n${slots(8)}` });
  expect((await answered('Two small changes.')).kind).toBe('reply');
  expect((await answered('New diff.')).patch.author.email).toBe('ada@example.org');
});

describe('a new version in a reply', () => {
  test('supersedes the patch, also if it is rewritten, and so does the next', async () => {
    const { q, s } = await assembled([
      first,
      reply('r', 'p'),
      answer('q', inline('Updated diff below.', REWRITE), 'r'),
      answer('s', inline('New diff.'), 'r', 2 * DAY),
    ]);
    expect(q.revises).toMatchObject({ p: { patches: null } });
    expect(s.revises).toMatchObject({ p: { patches: null }, q: { patches: null } });
  });

  test('is one also where the archive dropped "Re:"', async () => {
    const from = 'ada at example.org (Ada Lovelace)';
    const { q } = await assembled([
      note('p', RING, { from, body: slots(8) }),
      note('q', RING, { from, under: 'p', at: DAY, body: `Updated diff.\n\n${REWRITE}` }),
    ]);
    expect(q.revises).toMatchObject({ p: { patches: null } });
  });

  test('replaces the patch of a series that it answers, under any title', async () => {
    const again = answer('q', inline('Updated diff.', change('pool')), 'a2');
    const { a2, q } = await assembled([...series('a', ['ring', 'pool']), again]);
    expect([a2.replaced, q.series]).toMatchObject([true, { key: 'a0', position: 2 }]);
  });

  test("takes its version from the file's name", async () => {
    const files = { 'v3-0001-Grow.patch': formatted('[PATCH] Grow', REWRITE) };
    const { q } = await assembled([first, answer('q', attached('Thanks.', files))]);
    expect(q).toMatchObject({ series: { version: 3 }, revises: { p: { patches: null } } });
  });

  test('that is a sliver of the patch supersedes nothing', async () => {
    const large = 'a b c d e f g h'
      .split(' ')
      .map((topic) => change(topic, 'src/ring.c'))
      .join('');
    const { q } = await assembled([note('p', RING, { body: large }), answer('q', inline('New diff.'))]);
    expect(q.revises).toEqual({});
  });

  test('from a stranger supersedes nothing, whatever it says', async () => {
    const offers = fc.tuple(
      fc.constantFrom('Updated diff below.', 'Here is v2.', 'ok?'),
      fc.constantFrom(slots(8), slots(16), REWRITE),
      fc.constantFrom(BOB, 'Ada Lovelace <other@example.org>'),
      fc.constantFrom(null, '[PATCH v2]', '[PATCH]'),
    );
    for (const [text, changes, from, tag] of fc.sample(offers, { seed: 1, numRuns: 30 })) {
      const fields = tag
        ? attached(text, { 'a.patch': formatted(`${tag} ${RING}`, changes) })
        : inline(text, changes);
      const { q } = await assembled([first, answer('q', { ...fields, from })]);
      expect(q).toMatchObject({ series: { key: 'q' }, revises: {} });
      expect(Object.keys(q.revises)).toEqual([]);
    }
  });
});

describe('a mail with several commits', () => {
  const commit = (tag, topic) => formatted(`[PATCH ${tag}] ${topic}: widen the counter`, change(topic));
  const both = (version = '') => ({
    '0001.patch': commit(`${version}1/2`, 'ring'),
    '0002.patch': commit(`${version}2/2`, 'pool'),
  });

  test.each(['Grow both', '[PATCH] Grow both', '[PATCH 0/2] Grow both', '[PATCH 1/2] Grow both'])(
    'is a complete series under "%s"',
    async (subject) => {
      const { p } = await assembled([note('p', subject, attached('Two.', both()))]);
      expect(p.series).toMatchObject({ complete: true, position: 1 });
    },
  );

  test('is incomplete if one is missing', async () => {
    const files = { a: commit('1/3', 'ring'), b: commit('2/3', 'pool') };
    expect((await assembled([note('p', 'Grow', attached('Two.', files))])).p.series.complete).toBe(false);
  });

  test('has them in the order of their numbers', async () => {
    const { patch } = await parse(attached('Two.', Object.fromEntries(Object.entries(both()).reverse())));
    expect(patch.files.map(({ path }) => path)).toEqual(['src/ring.c', 'src/pool.c']);
  });

  test('is superseded by all of them, and not by one', async () => {
    const { one, all } = await assembled([
      note('p', RING, attached('Two.', both())),
      answer('one', attached('Fixed.', { a: commit('v2 1/2', 'ring') })),
      answer('all', attached('Fixed.', both('v3 ')), 'p', 2 * DAY),
    ]);
    expect(one.revises.p.patches).toEqual([]);
    expect(all.revises).toMatchObject({ p: { patches: null }, one: { patches: null } });
  });

  test('supersedes the series that it sends again', async () => {
    const again = answer('q', attached('Fixed.', both('v2 ')), 'a0');
    const { q } = await assembled([...series('a', ['ring', 'pool']), again]);
    expect(q).toMatchObject({ series: { key: 'q' }, revises: { a0: { patches: null } } });
  });
});

describe('variants for other branches', () => {
  const fix = (count) => formatted('[PATCH] Fix', slots(count));

  test.each([
    [{ 'REL_15-0001-Fix.txt': fix(15), 'v1-master-0001-Fix.patch': fix(8) }],
    [{ '0001-Fix.patch': fix(8), '0001-Fix-old.patch': fix(15) }],
    [{ 'fix-9.6.diff': slots(15), 'fix.diff': slots(8) }],
    [{ 'fix-pg16.diff': slots(8), 'fix-pg15.diff': slots(15) }],
  ])('are left out of the patch, with a warning (%#)', async (files) => {
    const { patch, warnings } = await parse(attached('One for each branch.', files));
    expect(patch.diff).toBe(slots(8));
    expect(warnings).toMatchObject([{ code: 'variants' }]);
  });

  test.each([
    [{ '0001-Fix.patch': fix(8), '0002-Make-it-stable.patch': formatted('[PATCH] Make it stable', REWRITE) }],
    [{ a: formatted('[PATCH 1/2] Fix', slots(8)), b: formatted('[PATCH 2/2] Fix', REWRITE) }],
    [{ '0001-Fix.patch': fix(8), '0002-Fix.patch': formatted('[PATCH] Fix', REWRITE) }],
    [{ 'ring.diff': slots(8), 'stable-pool.diff': change('pool') }],
  ])('are not seen in steps of one change (%#)', async (files) => {
    const { patch, warnings } = await parse(attached('Two.', files));
    expect([patch.files.length, warnings]).toEqual([2, []]);
  });
});

describe('a pull request', () => {
  const pull = note('c', 'pull-request: ring', {
    body: 'Please pull from git://example.org/ring.git next\n',
  });
  const below = (fields) =>
    [1, 2].map((at) => patch(`p${at}`, `[net ${at}/2] Part ${at}`, { under: 'c', ...fields }));

  test('is the cover of the patches that were sent below it', async () => {
    const outcome = await assembled([pull, ...below({})]);
    expect(seriesOf(outcome)).toEqual({ c: ['c', 'p1', 'p2'] });
    expect(outcome.c.series).toMatchObject({ position: 0, total: 2, complete: true });
  });

  test.each([[{ from: BOB }], [{ at: DAY }]])(
    'is no cover of patches that answer it (%j)',
    async (fields) => {
      expect(seriesOf(await assembled([pull, ...below(fields)]))).toEqual({ p1: ['p1', 'p2'] });
    },
  );
});
