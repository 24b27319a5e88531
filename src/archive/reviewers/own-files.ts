// The query for what is in one person's files.
import type { CommitFingerprint } from '../../git/fingerprint.ts';
import { baseName, isStockFile } from '../../patch/diff/paths.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadFacts } from '../../store/index/messages.ts';
import { loadListNames } from '../../store/read/lists.ts';
import {
  findAnsweredBy,
  findLastDate,
  findOpenPatches,
  loadCommitsNaming,
} from '../../store/reviewers/history.ts';
import { loadMaintainedLists } from '../../store/reviewers/maintainers.ts';
import type { Database } from '../../store/schema.ts';
import { DAY_MS } from '../../store/time.ts';
import { findAddresses, ownWorkQuery } from '../read/people.ts';
import { filesOf } from './subject.ts';

const LATELY_MS = 183 * DAY_MS;
const MAX_WORKS_PER_LIST = 1000;
const MAX_OPEN_PATCHES = 5000;
/** The query goes into links, so it must stay well within what a proxy takes. Each path costs a search. */
const MAX_FILES = 60;
const MAX_FILES_LENGTH = 4000;
/** Such a path means only itself in a query. */
const PLAIN_PATH = /^[\p{L}\p{N}_.][\p{L}\p{N}_./+@, -]*$/u;

/** A change often adds a line to a Makefile or a list as well, which makes that file nobody's own. */
function mainFilesOf(paths: string[]): string[] {
  const own = paths.filter((path) => !isStockFile(path));
  const typed = own.filter((path) => baseName(path).includes('.'));
  return typed.length > 0 ? typed : own;
}

async function findWorkedOn(db: Database, addresses: string[], list: string): Promise<string[]> {
  const since = (await findLastDate(db, [list], Date.now())) - LATELY_MS;
  const lately = { addresses, list, since, limit: MAX_WORKS_PER_LIST };
  const patches = await loadFacts(db, new Set(await findAnsweredBy(db, lately)));
  const commits = (await loadCommitsNaming(db, lately))
    .flatMap(({ fingerprint }) => (fingerprint ? (JSON.parse(fingerprint) as CommitFingerprint) : []))
    .filter(({ committer, reviews = [] }) =>
      [committer, ...reviews].some(({ email }) => addresses.includes(email?.toLowerCase() ?? '')),
    );
  return [...[...patches.values()].map(filesOf), ...commits.map(({ files }) => files)].flatMap(mainFilesOf);
}

/** Picks one of these files from each open patch, the latest first. So only what a mail has shown is named. */
async function pickOpen(db: Database, own: Set<string>): Promise<string[]> {
  const ids = own.size > 0 ? await findOpenPatches(db, MAX_OPEN_PATCHES) : [];
  const patches = await loadFacts(db, ids);
  const picked = new Set<string>();
  let length = 0;
  for (const facts of ids.flatMap((id) => patches.get(id) ?? [])) {
    const paths = filesOf(facts).filter((path) => own.has(path) && PLAIN_PATH.test(path));
    const [first] = paths;
    if (!first || paths.some((path) => picked.has(path))) continue;
    if (picked.size === MAX_FILES || (length += first.length) > MAX_FILES_LENGTH) break;
    picked.add(first);
  }
  return [...picked];
}

/**
 * The query for others' open series in a person's files, or null if there are none. On a list whose MAINTAINERS
 * does not name them, their files are those that they lately reviewed or committed.
 */
export async function ownFilesQuery(store: Store, { email }: { email: string }): Promise<string | null> {
  const db = store.read;
  const address = email.toLowerCase().replace(/[\0"“”]/g, '');
  const [addresses, maintained] = [
    await findAddresses(store, address),
    await loadMaintainedLists(db, address),
  ];
  const own = new Set<string>();
  for (const list of (await loadListNames(db)).filter((each) => !maintained.includes(each)))
    for (const path of await findWorkedOn(db, addresses, list)) own.add(path);
  const files = (await pickOpen(db, own)).map((path) => `"^${path}"`);
  const terms = [
    ...(maintained.length > 0 ? [`maintainer:"${address}"`] : []),
    ...(files.length > 0 ? [`file:(${files.join(' OR ')})`] : []),
  ];
  return terms.length > 0 ? `(${terms.join(' OR ')}) NOT (${ownWorkQuery(addresses)})` : null;
}
