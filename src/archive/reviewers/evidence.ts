// Who has worked on what a series touches.
import { group, rollup, sum } from 'd3-array';
import type { Aliases } from '../../assemble/aliases.ts';
import type { CommitFingerprint } from '../../git/fingerprint.ts';
import { fileKey } from '../../git/keys.ts';
import { folderOf } from '../../git/maintainers.ts';
import { toLookupKeys } from '../../patch/similarity.ts';
import { allOf, type Query } from '../../query/tree.ts';
import { markFolders, markTop, wordsOf } from '../../query/words.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadMails, type IndexedMail } from '../../store/index/messages.ts';
import { loadPreviousRevisions } from '../../store/index/series.ts';
import { APPROVALS } from '../../store/read/credits.ts';
import { loadExtent } from '../../store/read/lists.ts';
import { loadAnswers, loadCommitsWithKeys, loadNamed } from '../../store/reviewers/history.ts';
import type { Database } from '../../store/schema.ts';
import { findHits } from '../../store/search/hits.ts';
import { DAY_MS } from '../../store/time.ts';
import { authorsOf, filesOf, type Subject } from './subject.ts';

export type Ground = 'revision' | 'files' | 'commits' | 'folders' | 'author' | 'list';

/** One series that people reviewed, or one commit that they made or reviewed. */
export interface Work {
  /** Keys of people, as `Aliases.personOf` gives them. */
  people: Set<string>;
  /** From 0 to 1: how recent it is, and how much it has in common with the series. */
  weight: number;
}

const LOOK_BACK_MS = 730 * DAY_MS;
/** Work counts half after this long. Who reviews a file changes more slowly than who is busy on a list. */
const HALF_LIFE_MS = { near: 180 * DAY_MS, list: 30 * DAY_MS };
/** How many of the latest patches or commits are looked at for each ground. */
const LIMITS = { files: 100, folders: 100, author: 50, list: 150, commits: 100 };
const MAX_REVISIONS = 10;

const fade = (age: number, halfLife: number) => 0.5 ** (Math.max(0, age) / halfLife);
const anyOf = (parts: Query[]): Query => ({ type: 'or', parts });

function touching(paths: string[]): Query {
  return anyOf(
    paths.map((path) => ({
      type: 'text',
      fields: ['file'],
      words: wordsOf(markFolders(markTop(path))),
      prefix: false,
    })),
  );
}

async function findPatches(store: Store, subject: Subject, wanted: Query, limit: number) {
  const { lists, lastId } = await loadExtent(store.read);
  const onLists = subject.lists.map((value): Query => ({ type: 'exact', field: 'list', value }));
  const query = allOf(
    wanted,
    { type: 'flag', flag: 'patch' },
    { type: 'range', field: 'date', from: subject.latest - LOOK_BACK_MS, to: subject.before },
    ...(lists.length === 1 ? [] : onLists.length === 1 ? onLists : [anyOf(onLists)]),
  );
  const page = { order: 'date', after: null, isBackwards: false, roughTotal: true } as const;
  const { hits } = await findHits(store, { ...page, query, limit, newestId: lastId });
  const mails = await loadMails(
    store.read,
    'id',
    hits.map(({ id }) => id),
  );
  return mails.filter(({ row }) => row.series !== subject.series);
}

async function loadRevisionMails(db: Database, { series, before }: Subject): Promise<IndexedMail[]> {
  const chain = new Set([series]);
  for (const later of chain) {
    const link = (await loadPreviousRevisions(db, [later])).get(later);
    if (link && chain.size <= MAX_REVISIONS) chain.add(link.earlier);
  }
  return (await loadMails(db, 'series', chain)).filter(
    ({ row }) => row.series === series || row.date < before,
  );
}

/** Returns a function that gives those who answered one of these patches or its cover, or whose review it carries. */
async function loadReviewers(db: Database, mails: IndexedMail[], before: number, aliases: Aliases) {
  const answers = await loadAnswers(db, new Set(mails.flatMap(({ row }) => row.series ?? [])), before);
  const toPatch = group(answers, ({ about }) => about);
  const toCover = group(
    answers.filter(({ kind }) => kind !== 'patch'),
    ({ series }) => series,
  );
  const ids = [...new Set(mails.map(({ row }) => row.id))];
  const named = group(await loadNamed(db, ids, APPROVALS), ({ message }) => message);
  return (ofSeries: IndexedMail[]) => {
    const addresses = [
      ...(toCover.get(ofSeries[0]?.row.series ?? 0) ?? []).map(({ sender }) => sender),
      ...ofSeries.flatMap(({ row: { id } }) => [
        ...(toPatch.get(id) ?? []).map(({ sender }) => sender),
        ...(named.get(id) ?? []).flatMap(({ email }) => email ?? []),
      ]),
    ];
    const people = new Set(addresses.map((address) => aliases.personOf(address)));
    // Many send from one address, and write and reply under another.
    for (const { email } of ofSeries.flatMap(({ facts }) => authorsOf(facts)))
      if (email) people.delete(aliases.personOf(email));
    return people;
  };
}

/** Returns a measure of what each of these changes shares with a series. A path that all of them touch says little. */
function measureOverlap(wanted: string[], changes: string[][]): (paths: string[]) => number {
  const own = new Set(wanted);
  const shared = (paths: string[]) => [...new Set(paths)].filter((path) => own.has(path));
  const counts = rollup(
    changes.flatMap(shared),
    ({ length }) => length,
    (path) => path,
  );
  return (paths) =>
    Math.min(
      1,
      sum(shared(paths), (path) => (counts.get(path) ?? 1) ** -0.5),
    );
}

async function findCommitWork(db: Database, subject: Subject, aliases: Aliases): Promise<Work[]> {
  const { files, repositories, latest, before } = subject;
  if (files.length === 0 || repositories.length === 0) return [];
  const since = latest - LOOK_BACK_MS;
  const rows = await loadCommitsWithKeys(
    db,
    repositories.map(({ id }) => id),
    toLookupKeys(files.flatMap((path) => [fileKey(path, since), fileKey(path, latest)])),
    { since, before, limit: LIMITS.commits },
  );
  const commits = rows.flatMap(({ committed, fingerprint }) =>
    fingerprint ? { ...(JSON.parse(fingerprint) as CommitFingerprint), committed } : [],
  );
  const overlapOf = measureOverlap(
    files,
    commits.map((commit) => commit.files),
  );
  return commits.map(({ committer, reviews = [], committed, files: paths }) => ({
    people: new Set([committer, ...reviews].flatMap(({ email }) => (email ? aliases.personOf(email) : []))),
    weight: overlapOf(paths) * fade(latest - committed, HALF_LIFE_MS.near),
  }));
}

/** The work that speaks for people, on each ground. */
export async function gatherEvidence(
  store: Store,
  subject: Subject,
  aliases: Aliases,
): Promise<Record<Ground, Work[]>> {
  const { files, latest, before, sender } = subject;
  const folders = [...new Set(files.map(folderOf))].filter(Boolean);
  const find = async (wanted: Query, limit: number) =>
    wanted.type === 'or' && wanted.parts.length === 0 ? [] : findPatches(store, subject, wanted, limit);
  const senders = aliases
    .addressesOf(sender)
    .map(wordsOf)
    .filter(({ length }) => length > 0);
  const found = {
    revision: await loadRevisionMails(store.read, subject),
    files: await find(touching(files), LIMITS.files),
    folders: await find(touching(folders), LIMITS.folders),
    author: await find(
      anyOf(senders.map((words) => ({ type: 'text', fields: ['sender'], words, prefix: false }))),
      LIMITS.author,
    ),
    list: await find(allOf(), LIMITS.list),
  };
  const reviewersOf = await loadReviewers(store.read, Object.values(found).flat(), before, aliases);

  const bySeries = (mails: IndexedMail[]) => [...group(mails, ({ row }) => row.series).values()];
  const toWork = (mails: IndexedMail[], halfLife = HALF_LIFE_MS.near, overlap = 1): Work => ({
    people: reviewersOf(mails),
    weight: overlap * fade(latest - (mails[0]?.row.date ?? 0), halfLife),
  });
  function overlapping(mails: IndexedMail[], wanted: string[], placeOf: (path: string) => string): Work[] {
    const placesOf = (same: IndexedMail[]) => same.flatMap(({ facts }) => filesOf(facts).map(placeOf));
    const overlapOf = measureOverlap(wanted, bySeries(mails).map(placesOf));
    return bySeries(mails).map((same) => toWork(same, HALF_LIFE_MS.near, overlapOf(placesOf(same))));
  }
  return {
    revision: bySeries(found.revision).map((same) => toWork(same)),
    files: overlapping(found.files, files, (path) => path),
    commits: await findCommitWork(store.read, subject, aliases),
    folders: overlapping(found.folders, folders, folderOf),
    author: bySeries(found.author).map((same) => toWork(same)),
    list: bySeries(found.list).map((same) => toWork(same, HALF_LIFE_MS.list)),
  };
}
