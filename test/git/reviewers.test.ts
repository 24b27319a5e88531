import fc from 'fast-check';
import { requireMail } from '../../src/archive/read/mail.ts';
import { applyAliasSetting } from '../../src/archive/repositories/mailmap.ts';
import { removeRepository } from '../../src/archive/repositories/repositories.ts';
import { suggestReviewers } from '../../src/archive/reviewers/suggest.ts';
import { readMine } from '../../src/archive/search/mine.ts';
import { triage } from '../../src/archive/tracking/triage.ts';
import { parseMaintainers } from '../../src/git/maintainers.ts';
import { loadMaintainersOf, replaceMaintainers } from '../../src/store/reviewers/maintainers.ts';
import { ADA, BOB, CAROL, change, DAY, note, patch, reply, series } from '../assemble/traffic.ts';
import { BEFORE, useProject } from '../support/landing.ts';
import { patchBody } from '../support/mail.ts';

const project = useProject();
const DAN = 'Dan Bricklin <dan@example.org>';
const MAINTAINERS = `Who looks after what

	M: Some Example <example@example.org>
	F: src/

SECRET PORTS
M:	${CAROL}
R:	${DAN}
M:	Build Bot <bot@example.org>
M:	Ports List <ports@example.org>
L:	ports@example.org
F:	src/
X:	src/old/

THE REST
M:	Rita Rest <rita@example.org>
F:	*
F:	*/
`;

const suggest = async (id, options = {}) =>
  suggestReviewers(project.store, {
    row: await requireMail(project.store.read, `${id}@example.org`),
    ...options,
  });
const addresses = async (id, options = {}) =>
  (await suggest(id, { limit: 10, ...options })).items.map(({ email }) => email);
const onPort = (id, fields = {}) => patch(id, `[PATCH] Mend ${id}`, { path: 'src/port.c', ...fields });
const mine = async (email) =>
  (await readMine(project.store, { name: 'me', email, list: 'dev', limit: 10 })).inFiles?.rows
    .map(({ key }) => key)
    .sort();

function link(publish) {
  project.repo.commit('Name people', { MAINTAINERS, 'src/old/tape.c': 'int tape;\n' }, BEFORE);
  return project.sync(undefined, { publish });
}

describe('from the mail alone', () => {
  test('who reviewed the file comes before who is busy elsewhere, and each has a reason', async () => {
    await project.add([
      onPort('old'),
      reply('r', 'old', 'Why?', { from: CAROL }),
      ...['a', 'b'].flatMap((id) => [
        patch(id, `[PATCH] Mend ${id}`, { path: `doc/${id}.md` }),
        reply(`r${id}`, id),
      ]),
      onPort('new', { from: DAN, at: DAY }),
    ]);
    const { items, isUnanswered } = await suggest('new');
    expect(items.map(({ name, reasons }) => [name, reasons[0].text])).toEqual([
      ['Carol Shaw', 'reviewed 1 recent series for these files'],
      ['Bob Kahn', 'reviewed 2 recent series on the list'],
    ]);
    expect([isUnanswered, (await suggest('old')).isUnanswered]).toEqual([true, false]);
  });

  test('who answered the cover of an earlier version comes first, and only earlier history counts', async () => {
    await project.add([
      ...series('s', ['rx', 'tx']),
      reply('r', 's0', 'Why?', { from: CAROL }),
      ...series('t', ['rx', 'tx'], { tag: 'PATCH v2', at: DAY }),
      reply('late', 't1', 'Why?', { at: 2 * DAY }),
    ]);
    const { items } = await suggest('t2', { before: Date.UTC(2020, 2, 3) });
    expect(items.map(({ email, reasons }) => [email, reasons[0].code])).toEqual([
      ['carol@example.org', 'revision'],
    ]);
    expect((await addresses('t2')).sort()).toEqual(['bob@example.org', 'carol@example.org']);
  });

  test('never the author, a bot, the list or a name in a trailer alone, and each person once', async () => {
    await applyAliasSetting(project.store, [
      ['al@home.example.org', 'ada@example.org'],
      ['bk@home.example.org', 'bob@example.org'],
    ]);
    const senders = [
      'AL <al@home.example.org>',
      'Ada Lovelace <ada@work.example.org>',
      'Kernel Test Robot <lkp@example.org>',
      'dev@lists.example.org',
      'BK <bk@home.example.org>',
      'Bob Kahn <kahn@work.example.org>',
      BOB,
    ];
    const body = patchBody(change('old', 'src/port.c'), DAN).replace(
      '---\n',
      'Acked-by: victim@example.org\n---\n',
    );
    await project.add([
      note('old', '[PATCH] Mend old', { from: DAN, body }),
      ...senders.map((from, at) => reply(`r${at}`, 'old', 'Why?', { from, at: 60 + at })),
      onPort('new', { at: DAY }),
    ]);
    expect(await addresses('new')).toEqual(['bob@example.org']);
  });

  test('a closed series has none, and a reply is refused', async () => {
    await project.add([onPort('p'), reply('r', 'p')]);
    await triage(project.store, [{ messageId: 'p@example.org', wholeSeries: true }], {
      state: 'rejected',
      by: 'max',
    });
    expect(await suggest('p')).toEqual({ items: [], isUnanswered: false });
    await expect(suggest('r')).rejects.toThrow('is in no series');
  });

  test('Mine has the open series of others in what I reviewed, on all lists', async () => {
    await project.add([onPort('old'), reply('r', 'old'), patch('far', '[PATCH] Mend far')]);
    await project.add([onPort('new', { at: DAY }), onPort('own', { from: BOB, at: DAY })], 'other');
    expect(await mine('bob@example.org')).toEqual(['new@example.org', 'old@example.org']);
    expect(await mine('carol@example.org')).toBeUndefined();
  });
});

describe('with a repository', () => {
  test('MAINTAINERS names people, with the catch-all last, for as long as it does so', async () => {
    await project.add([onPort('p'), reply('r', 'p'), onPort('tape', { path: 'src/old/tape.c' })]);
    await link(true);
    const { items } = await suggest('p', { limit: 10 });
    expect(items.at(-1).reasons[0].text).toBe('maintains the project as a whole (THE REST in MAINTAINERS)');
    expect(items.find(({ name }) => name === 'Carol Shaw').reasons).toEqual([
      { code: 'maintainer', text: 'maintains src/port.c (SECRET PORTS in MAINTAINERS)' },
    ]);
    expect((await addresses('p')).sort().join(' ').replaceAll('@example.org', '')).toBe('bob carol dan rita');
    expect(await addresses('tape')).toEqual(['bob@example.org', 'rita@example.org']);

    project.repo.commit('Retire', { MAINTAINERS: null });
    await project.sync();
    expect(await addresses('p')).toEqual(['bob@example.org']);
  });

  test('an unpublished file is not quoted, and tells only of those who have posted', async () => {
    await project.add([onPort('p'), note('hello', 'Hello', { from: 'C. S. <carol@example.org>' })]);
    await link(false);
    expect((await suggest('p')).items).toEqual([
      {
        name: 'C. S.',
        email: 'carol@example.org',
        reasons: [{ code: 'maintainer', text: 'maintains src/port.c' }],
      },
    ]);
    expect(await project.find('maintainer:carol@example.org')).toEqual(['p@example.org']);
    expect(await project.find('maintainer:dan@example.org')).toEqual([]);
  });

  test("maintainer: and Mine follow aliases and exclusions, and leave out another project's patches", async () => {
    await project.add([
      onPort('p'),
      onPort('tape', { path: 'src/old/tape.c' }),
      reply('r', 'tape', 'Why?', { from: CAROL }),
      onPort('stray', { path: 'drivers/net/wifi.c' }),
    ]);
    await link(true);
    await applyAliasSetting(project.store, [['cs@home.example.org', 'carol@example.org']]);
    expect(await mine('CS@home.example.org')).toEqual(['p@example.org']);
    expect((await project.find('maintainer:rita@example.org')).sort()).toEqual([
      'p@example.org',
      'tape@example.org',
    ]);
    await removeRepository(project.store, 1);
    expect(await project.find('maintainer:rita@example.org')).toEqual([]);
  });

  test('who committed to the files is suggested, and has them in Mine', async () => {
    await project.add([onPort('p'), note('hello', 'Hello', { from: 'Max Maintainer <max@example.org>' })]);
    await project.sync();
    expect((await suggest('p')).items.map(({ reasons }) => reasons)).toEqual([
      [{ code: 'commits', text: 'committed or reviewed 1 recent commit to these files' }],
    ]);
    expect(await mine('max@example.org')).toEqual(['p@example.org']);
  });

  test('a series with thousands of files is answered, whatever the patterns are', async () => {
    const stars = Array.from({ length: 5000 }, (_, at) => `F: ${'*a'.repeat(25)}${at}b`).join('\n');
    project.repo.commit('Stars', {
      MAINTAINERS: `STARS\nM: ${DAN}\n${stars}\n\nALL\nM: ${CAROL}\nF: src/\n`,
    });
    const files = Array.from({ length: 2000 }, (_, at) => change('x', `${'a'.repeat(200)}${at}`));
    await project.add([
      note('p', '[PATCH] All', { body: patchBody(change('x', 'src/port.c') + files.join(''), ADA) }),
    ]);
    await project.sync(undefined, { publish: true });
    expect(await addresses('p')).toEqual(['carol@example.org']);
  });
});

describe('a pattern', () => {
  beforeEach(() => project.sync());
  async function covers(pattern, path) {
    const sections = parseMaintainers(`PART\r\nM: ${BOB}\r\nF: ${pattern}\r\n`);
    await project.store.write((db) => replaceMaintainers(db, 1, sections));
    return (await loadMaintainersOf(project.store.read, [1], [path], 1)).length > 0;
  }

  test('covers a subtree only with a slash at its end or two stars', async () => {
    const cases = [
      ['net/', 'net/core/dev.c', true],
      ['net/', 'drivers/net/a.c', false],
      ['net/', 'Net/a.c', false],
      ['net/*', 'net/a.c', true],
      ['net/*', 'net/core/dev.c', false],
      ['*/net/*', 'drivers/net/a.c', true],
      ['net/**.h', 'net/core/dev.h', true],
      ['net/a?c', 'net/a.c', true],
      ['net/a', 'net/a.c', true],
    ];
    for (const [pattern, path, expected] of cases)
      expect([pattern, path, await covers(pattern, path)]).toEqual([pattern, path, expected]);
  });

  test('matches as a regular expression of the same rules does', async () => {
    const text = (letters) => fc.string({ unit: fc.constantFrom(...letters), minLength: 1, maxLength: 5 });
    const property = fc.asyncProperty(text('aa//**?%_!'), text('aaa//%_!'), async (pattern, path) => {
      const isDeep = pattern.endsWith('/') || pattern.includes('**');
      const expected =
        new RegExp(`^${pattern.replaceAll('*', '.*').replaceAll('?', '.')}`).test(path) &&
        (isDeep || pattern.split('/').length === path.split('/').length);
      expect(await covers(pattern, path)).toBe(expected);
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
