import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { reindex } from '../../src/archive/admin/reindex.ts';
import { createToken } from '../../src/archive/access/tokens.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { requireMail } from '../../src/archive/read/mail.ts';
import { correct, readCorrections } from '../../src/archive/tracking/corrections.ts';
import { lastActionId, readHistory, undo } from '../../src/archive/tracking/history.ts';
import { requestRetest } from '../../src/archive/tracking/retests.ts';
import { triage } from '../../src/archive/tracking/triage.ts';
import { source, useProject } from '../support/landing.ts';
import { mail, series } from '../support/mail.ts';

const project = useProject();
const PORT = { 'src/port.c': source().replaceAll('log_', 'trace_') };
const LINK = { 'lib/link.c': source('link').replaceAll('reset_', 'restart_') };
const id = (name) => `${name}@example.org`;
const row = (name) => requireMail(project.store.read, id(name));
const say = (
  name,
  kind,
  target = null,
  { by = 'max', wholeSeries = false, force = false, ...options } = {},
) => correct(project.store, id(name), { kind, target, note: null, by, wholeSeries, force }, options);
const set = (name, change, options = {}) =>
  triage(project.store, [{ messageId: id(name), wholeSeries: false }], { by: 'max', ...change }, options);
const texts = async (name) =>
  (await readHistory(project.store.read, await row(name))).map(({ text }) => text);
const each = (names, pick) => Promise.all(names.map(async (name) => pick(await project.record(name))));
const states = (...names) => each(names, ({ state }) => state);
const commits = (...names) => each(names, ({ landed }) => landed.map(({ commit }) => commit).join());
const loadPage = async () => ({ lastAction: await lastActionId(project.store.read) });

describe.each([true, false])('a partly landed series, with a cover: %s', (hasCover) => {
  const key = hasCover ? 's0' : 's1';
  const sayOfSeries = (kind, target = null, options = {}) =>
    say(key, kind, target, { wholeSeries: true, ...options });
  let [first, other] = ['', ''];
  beforeEach(async () => {
    const part = (at, title, files) =>
      project.patch(`s${at}`, '', files, {
        subject: `[PATCH ${at}/3] ${title}`,
        parents: `s${at}` === key ? [] : [id(key)],
      });
    await project.add([
      ...(hasCover ? [mail({ id: id('s0'), subject: '[PATCH 0/3] Rework' })] : []),
      part(1, 'port: trace', PORT),
      part(2, 'link: restart', LINK),
      part(3, 'lane: add', { 'src/lane.c': source('lane') }),
    ]);
    first = project.repo.commit('port: trace', PORT);
    other = project.repo.commit('Do it another way', { NOTES: 'Restart by hand.\n' });
    await project.sync();
  });

  test('a commit goes to the patches that have none', async () => {
    const page = await loadPage();
    const { action } = await sayOfSeries('landed', `https://git.example.org/r.git/commit/?id=${other}`, page);
    expect((await sayOfSeries('landed', other, page)).action).toBe(action);
    await reindex(project.store, extract);
    expect(await commits('s1', 's2', 's3')).toEqual([first, other, other]);
    await sayOfSeries('auto');
    expect(await commits('s1', 's2', 's3')).toEqual([first, '', '']);
  });

  test('patches that were squashed into the commit of the first leave it that commit', async () => {
    await sayOfSeries('landed', first);
    expect(await commits('s1', 's2', 's3')).toEqual([first, first, first]);
  });

  test('a patch that was turned down is left out', async () => {
    await set('s3', { state: 'rejected' });
    await sayOfSeries('landed', other);
    expect(await commits('s1', 's2', 's3')).toEqual([first, other, '']);
  });

  test('a correction of one patch leaves the others alone', async () => {
    await say('s2', 'landed', other);
    await say('s1', 'not-landed');
    await say('s1', 'auto');
    expect(await commits('s1', 's2', 's3')).toEqual([first, other, '']);
  });

  test('"not-landed" does not keep the other patches from landing later', async () => {
    await sayOfSeries('not-landed');
    const second = project.repo.commit('link: restart', LINK);
    await project.sync();
    expect(await commits('s1', 's2')).toEqual(['', second]);
  });

  test("another patch's commit is taken only when that is confirmed, and both histories show it", async () => {
    await expect(say('s2', 'landed', first)).rejects.toThrow(`from <${id('s1')}>`);
    expect([await commits('s1', 's2'), await texts('s2')]).toEqual([[first, ''], []]);
    const page = await loadPage();
    await say('s2', 'landed', first, { force: true, by: 'eve' });
    expect(await commits('s1', 's2')).toEqual(['', first]);
    expect(await texts('s1')).toEqual([expect.stringContaining(`<${id('s2')}> landed as`)]);
    await expect(set('s1', { state: 'rejected' }, page)).rejects.toThrow('eve said');
  });

  test('a correction that changes nothing says why, and is not stored', async () => {
    await sayOfSeries('landed', other);
    const third = project.repo.commit('More', { MORE: 'More.\n' });
    await project.sync();
    const before = await loadPage();
    expect([
      await say('s1', 'landed', first),
      await sayOfSeries('landed', other),
      await sayOfSeries('landed', third),
      await say('s1', 'auto'),
    ]).toMatchObject(
      ['already', 'already', 'every patch', 'no correction'].map((why) => ({
        action: null,
        unchanged: expect.stringContaining(why),
      })),
    );
    expect(await loadPage()).toEqual(before);
  });

  test('any correction either changes something or stores nothing, and undoing them all leaves no trace', async () => {
    const later = { date: '20 Jun 2020 10:00:00 +0000' };
    await project.add([project.patch('next', 'Add notes', { NOTES: 'Other notes.\n' }, later)]);
    const names = [key, 's2', 's3', 'next'];
    const step = fc.tuple(
      fc.constantFrom(...names),
      fc.constantFrom<any[]>(
        ['auto'],
        ['not-landed'],
        ['landed', first],
        ['landed', other],
        ...['revises', 'replaced-by', 'not-revises'].map((kind) => [kind, 'other side']),
      ),
      fc.boolean(),
    );
    const start = await project.records();
    await fc.assert(
      fc.asyncProperty(fc.array(step, { minLength: 6, maxLength: 6 }), async (steps) => {
        const actions: number[] = [];
        for (const [name, [kind, typed = null], wholeSeries] of steps) {
          const before = await project.records();
          const target = typed === 'other side' ? id(name === 'next' ? 's2' : 'next') : typed;
          const { action } = await say(name, kind, target, { wholeSeries, force: true });
          const isSame = isDeepStrictEqual(await project.records(), before);
          // Withdrawing a correction that the rules agree with changes only the history.
          expect(action === null ? isSame : !isSame || kind === 'auto').toBe(true);
          if (action !== null) actions.unshift(action);
        }
        for (const action of actions) await undo(project.store, action, 'max');
        expect(await project.records()).toEqual(start);
      }),
      { seed: 1, numRuns: 6, endOnFailure: true },
    );
  });

  test("a commit from another list's repository is refused", async () => {
    await project.add(series('net'), 'net');
    await expect(say('net-1', 'landed', other)).rejects.toThrow('no repository of');
  });

  test('a state and a correction each refuse to override the other unseen', async () => {
    const page = await loadPage();
    await say('s2', 'landed', other, { by: 'eve' });
    await expect(set('s2', { state: 'rejected' }, page)).rejects.toThrow('eve said that it landed');
    await set('s1', { state: 'deferred', by: 'eve' });
    await expect(say('s1', 'not-landed', null, page)).rejects.toThrow('eve set deferred');
    await set('s3', { state: 'rfc' }, page);
  });
});

describe('two series that the rules do not link', () => {
  const NEW = 'a/b+c%d@example.org';
  beforeEach(async () => {
    await createToken(project.store, 'eve', ['state']);
    await project.add([
      ...series('old'),
      project.patch('', 'link: restart', LINK, { id: NEW, date: '20 Jun 2020 10:00:00 +0000' }),
    ]);
  });
  const both = () => states('old-1', 'a/b+c%d');
  const sayOfNew = (kind, target = null, options = {}) => say('a/b+c%d', kind, target, options);

  test('the newer is closed only when that is confirmed', async () => {
    await expect(say('old-1', 'revises', NEW)).rejects.toThrow('would close the newer');
    await expect(sayOfNew('replaced-by', id('old-1'))).rejects.toThrow('would close the newer');
    expect(await both()).toEqual(['new', 'new']);
    await say('old-1', 'revises', NEW, { force: true });
    expect(await both()).toEqual(['new', 'superseded']);
    await say('old-1', 'replaced-by', NEW);
    expect(await both()).toEqual(['superseded', 'new']);
    const holding = (await readCorrections(project.store.read, await row('old-0'))).filter(
      (one) => one.holds,
    );
    expect(holding).toMatchObject([{ kind: 'replaced-by', target: NEW }]);
  });

  test('either side shows a correction, and can take it back', async () => {
    for (const takeBack of [
      () => say('old-2', 'auto'),
      () => say('old-0', 'not-revises', NEW),
      () => sayOfNew('auto'),
      () => sayOfNew('not-revises', id('old-2')),
    ]) {
      await say('old-2', 'replaced-by', NEW);
      expect(await both()).toEqual(['superseded', 'new']);
      for (const name of ['old-0', 'old-2'])
        expect((await texts(name)).at(-1)).toBe(`said that it was replaced by <${NEW}>`);
      expect((await texts('a/b+c%d')).at(-1)).toBe(`said that it revises <${id('old-0')}>`);
      await takeBack();
      await reindex(project.store, extract);
      expect(await both()).toEqual(['new', 'new']);
    }
    expect([(await texts('old-1')).length, (await texts('a/b+c%d')).length]).toEqual([8, 8]);
  });

  test('a link stands for its mail', async () => {
    const encoded = encodeURIComponent(NEW);
    for (const link of [
      `https://lore.example.org/dev/${encoded}/T/#u`,
      `Link: https://lore.example.org/r/${NEW}`,
      `<https://lore.example.org/all/${encoded}/raw>`,
      `lore.example.org/r/${encoded}`,
      `https://lore.example.org/r/${encoded}.`,
      `/dev/${encoded}/series/?from=old-0@example.org#changes`,
      `https://patchwork.example.org/project/dev/patch/${encoded}/`,
      `https://marc.example.org/?i=${encoded}`,
      `Message-ID: <${NEW}>`,
    ])
      expect((await say('old-0', 'replaced-by', link, { dryRun: true })).target).toBe(NEW);
    await expect(say('old-0', 'replaced-by', 'https://example.org/patch/12/')).rejects.toThrow(
      'a link that holds one',
    );
    await expect(say('old-0', 'replaced-by', 'https://example.org/r/x@y/')).rejects.toThrow('<x@y>');
  });

  test('saying what is so already changes nothing', async () => {
    expect((await sayOfNew('not-revises', id('old-0'))).unchanged).toMatch('neither');
    expect((await sayOfNew('not-landed')).unchanged).toMatch('no commit');
    expect((await sayOfNew('revises', id('old-0'))).unchanged).toBeNull();
    expect((await say('old-1', 'replaced-by', NEW)).unchanged).toMatch('already');
    expect(await texts('old-0')).toHaveLength(1);
  });

  test('a stale write on either side is refused', async () => {
    const { action } = await set('old-1', { state: 'under-review' });
    const page = await loadPage();
    await sayOfNew('revises', id('old-0'), { by: 'eve' });
    for (const write of [
      () => set('old-2', { state: 'under-review' }, page),
      () => set('old-0', { state: 'rejected' }, page),
      () => set('old-2', { delegate: 'eve' }, page),
      () => say('old-0', 'revises', NEW, { ...page, force: true }),
      () => say('old-0', 'auto', null, page),
      () => undo(project.store, action, 'max', page),
    ])
      await expect(write()).rejects.toThrow('eve said');
    const later = await loadPage();
    await set('old-2', { state: 'deferred', by: 'eve' });
    await expect(sayOfNew('auto', null, later)).rejects.toThrow('eve set deferred');
  });

  test('a write that is sent twice is made once, and succeeds both times', async () => {
    let last;
    for (const write of [
      (page) => requestRetest(project.store, id('old-0'), {}, 'max', page),
      (page) => set('old-0', { state: 'under-review', delegate: 'eve', note: 'Yours' }, page),
      (page) => say('old-0', 'replaced-by', NEW, page),
      (page) => set('old-0', { state: 'rfc', delegate: null }, page),
      (page) => say('old-0', 'not-revises', NEW, page),
      (page) => say('old-0', 'auto', null, page),
      (page) => undo(project.store, last.action, 'max', page),
    ]) {
      const page = await loadPage();
      const [one, two] = await Promise.all([write(page), write(page)]);
      expect([two.action, two.unchanged]).toEqual([one.action, one.unchanged]);
      const since = project.store.read.selectFrom('actions').select('id').where('id', '>', page.lastAction);
      expect(await since.execute()).toHaveLength(1);
      last = one;
    }
  });

  test('a write that differs, or was undone since, is no repeat', async () => {
    const page = await loadPage();
    const { action } = await set('old-1', { state: 'rfc' }, page);
    for (const [name, change] of [
      ['old-1', { state: 'rejected' }],
      ['old-1', { state: 'rfc', note: 'Why' }],
      ['old-1', { state: 'rfc', delegate: 'eve' }],
      ['old-1', { state: 'rfc', by: 'eve' }],
      ['old-0', { state: 'rfc' }],
    ])
      await expect(set(name, change, page)).rejects.toThrow('max set rfc');
    await undo(project.store, action, 'max');
    await expect(set('old-1', { state: 'rfc' }, page)).rejects.toThrow('which max undid');
  });
});
