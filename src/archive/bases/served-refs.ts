// Which refs and commits a list serves. The database decides that for each request, so what it has lost is gone at once.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { ObjectStore } from '../../git/repository.ts';
import { findSeriesWithHeads, listOpenWithBase, loadRefs } from '../../store/bases/refs.ts';
import { DUE } from '../../store/bases/schema.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { findByMessageIds } from '../../store/index/messages.ts';
import { loadLaterRevisions } from '../../store/index/series.ts';
import { loadRepositories } from '../../store/landing/repositories.ts';
import { requireBase } from './on-demand.ts';
import { BadInput, NotFound } from '../errors.ts';
import { openLinked, seriesRepositoryOf } from '../landing/mirrors.ts';
import { findLatestRevision } from '../references/successors.ts';
import { isPublished } from '../settle/published.ts';
import { formatOf, messageIdOfRef, refFolderOf, SERIES_REFS } from '../settle/series-ref.ts';
import { expireRefsNowAndThen } from './expire-refs.ts';

export interface ServedRequest {
  list: string;
  format: string;
  /** The starts of the refs to list. */
  prefixes: string[];
  /** The commits that the client wants, and those that it says it has. */
  wants: string[];
  haves: string[];
}

export interface Served {
  stores: ObjectStore[];
  /** The linked branches come first. A client may have what these reach, and nothing else. */
  refs: Map<string, string>;
}

/** Each may have to be applied while the client waits. */
const MAX_NAMED_SERIES = 100;
/** What is not ready by then is left out, so that the answer comes within a request's time. */
const WORK_MS = { named: 15_000, listed: 3000 };

async function openPublished(store: Store, { list, format }: ServedRequest) {
  const opened = [];
  for (const link of await loadRepositories(store.read)) {
    if (link.list !== list || !isPublished(link)) continue;
    const { repository, ref } = openLinked(store, link);
    // The stored tip is unknown during a sync.
    const tip = link.tip ?? (await repository.resolveBranchFirst(ref));
    if (tip && formatOf(tip) === format)
      opened.push({ id: link.id, tip, repository, ours: seriesRepositoryOf(store, link) });
  }
  if (opened.length > 0) return opened;
  throw new NotFound(
    `no repository of ${list} is published at this address; the operator can allow that with "patchtrail repo add --publish"`,
  );
}

type Links = Awaited<ReturnType<typeof openPublished>>;
type Commits = { head: string; base: string };

/** Gives the commits of series, and makes those that this host lacks while there is time. */
class SeriesCommits {
  private readonly started = Date.now();
  private readonly found = new Map<number, Commits | undefined>();

  constructor(
    private readonly store: Store,
    private readonly links: Links,
  ) {}

  /** Takes these series from what is stored, where that is up to date and this host has their packs. */
  async preload(series: number[], packs: Set<string>): Promise<void> {
    for (const row of await loadRefs(this.store.read, series)) {
      // A series that it depends on may have been removed since.
      const isInDoubt = row.has_dependencies && row.due !== DUE.never;
      if (row.head && row.hash && packs.has(row.head) && !isInDoubt && this.isServed(row.repository))
        this.found.set(row.series, { head: row.head, base: row.hash });
    }
  }

  private isServed(repository: number | null | undefined): boolean {
    return this.links.some(({ id }) => id === repository);
  }

  async of(series: number, workMs: number): Promise<Commits | undefined> {
    const left = this.started + workMs - Date.now();
    if (this.found.has(series) || left <= 0) return this.found.get(series);
    const { result } = await requireBase(this.store, series, left);
    const { head, hash: base } = result ?? {};
    const isHere = head && (await this.links.find(({ id }) => id === result?.repository)?.ours.use(head));
    return this.found.set(series, isHere && base ? { head, base } : undefined).get(series);
  }
}

interface Entry {
  messageId: string;
  series: number;
  workMs: number;
}

/** The series whose Message-ID, or that of one of their mails, is in a prefix. */
async function findNamed({ read: db }: Store, prefixes: string[]): Promise<Entry[]> {
  const ids = new Set(
    prefixes.flatMap((prefix) => messageIdOfRef(prefix) ?? []).filter((id) => !id.includes('\0')),
  );
  if (ids.size > MAX_NAMED_SERIES)
    throw new BadInput(`expected the refs of at most ${MAX_NAMED_SERIES} series, got ${ids.size}`);
  return (await findByMessageIds(db, ids)).flatMap(({ message_id: messageId, series }) =>
    series === null ? [] : { messageId, series, workMs: WORK_MS.named },
  );
}

/** The open series, and the closed ones that were asked for lately. */
async function findListed({ read: db }: Store, links: Links, packs: Set<string>): Promise<Entry[]> {
  const open = await listOpenWithBase(
    db,
    links.map(({ id }) => id),
  );
  const rows = await loadRefs(db, [...new Set([...open, ...(await findSeriesWithHeads(db, [...packs]))])]);
  return rows.map(({ key, series }) => ({ messageId: key, series, workMs: WORK_MS.listed }));
}

/** Whether a prefix leaves the series open, or names it by the hash that stands for a long Message-ID. */
const isWide = (prefix: string) =>
  SERIES_REFS.startsWith(prefix) ||
  (prefix.startsWith(SERIES_REFS) && !messageIdOfRef(prefix)?.includes('@'));

export async function readServed(store: Store, request: ServedRequest): Promise<Served> {
  const { prefixes, wants, haves } = request;
  const links = await openPublished(store, request);
  await expireRefsNowAndThen(store);
  const heads = await Promise.all(links.map(({ ours }) => ours.listHeads()));
  const packs = new Set(heads.flatMap((each) => [...each.keys()]));
  const commits = new SeriesCommits(store, links);
  const refs = new Map(links.map(({ id, tip }) => [`refs/heads/linked/${id}`, tip]));
  const isAsked = (name: string) => prefixes.some((prefix) => name.startsWith(prefix));

  const listed = prefixes.some(isWide) ? await findListed(store, links, packs) : [];
  const wanted = new Set(await findSeriesWithHeads(store.read, wants));
  const held = await findSeriesWithHeads(store.read, haves);
  await commits.preload([...listed.map(({ series }) => series), ...wanted, ...held], packs);
  const entries = [...(await findNamed(store, prefixes)), ...listed];
  const revised = await loadLaterRevisions(
    store.read,
    entries.map(({ series }) => series),
  );
  for (const { messageId, series, workMs } of entries) {
    const folder = refFolderOf(messageId);
    const add = async (name: string, which: keyof Commits, of = async () => series) => {
      const found = isAsked(folder + name) && (await commits.of(await of(), workMs));
      if (found) refs.set(folder + name, found[which]);
    };
    await add('head', 'head');
    await add('base', 'base');
    const isRevised = revised.some(({ earlier }) => earlier === series);
    await add('latest', 'head', isRevised ? () => findLatestRevision(store.read, series) : undefined);
  }
  for (const series of [...wanted, ...held]) {
    const found = await commits.of(series, wanted.has(series) ? WORK_MS.named : 0);
    if (found) refs.set(`refs/named/${found.head}`, found.head);
  }

  const stores: ObjectStore[] = [];
  for (const { repository, ours } of links) {
    const objects = join(ours.folder, 'objects');
    stores.push(
      await repository.objectStore(),
      ...(existsSync(objects) ? [{ objects, format: request.format }] : []),
    );
  }
  return { stores, refs };
}
