// Takes over a project from a running Patchwork. Every step may be repeated, and then changes only what is new there.
import type { Extractor } from '../../archive/parse/extract.ts';
import { toIso } from '../../archive/phrases/time.ts';
import { listProjects } from '../../archive/read/projects.ts';
import { declareProject } from '../../archive/tracking/projects.ts';
import { HISTORY, inTransaction } from '../../archive/transaction.ts';
import type { State } from '../../query/tree.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { readMeta, writeMeta } from '../../store/meta.ts';
import type { PatchworkClient } from './client.ts';
import {
  chunksOf,
  NO_CHANGES,
  type Changes,
  type Migration,
  type MigrationObserver,
  type Problem,
  type Survey,
} from './migration.ts';
import { countOpenPatches, type OpenPatches } from './open-patches.ts';
import { SiteClock } from './site-clock.ts';
import { prefixesOfSubjectMatch } from './subject-match.ts';
import { surveyProject } from './survey.ts';
import { takeBundles } from './take-bundles.ts';
import { stopInheritance, takeFields, takeMailIds } from './take-fields.ts';
import { reserveIds } from './take-ids.ts';
import { takeMail, type Route } from './take-mail.ts';
import { takeProject, takeUsers } from './take-profiles.ts';

/** A kill loses the requests for at most this many patches. */
const FETCHED_PER_STEP = 25;
/** The daemon waits for the write lock, so each transaction is kept short. */
const SET_PER_STEP = 200;

export interface MigrationOptions {
  project: string;
  list: string;
  stateMap?: Map<string, State>;
  /** Whether to take mail that says `X-No-Archive: yes`. */
  keepsNoArchive?: boolean;
  fetchedPerStep?: number;
}

export interface MigrationReport {
  project: string;
  list: string;
  patches: number;
  covers: number;
  changes: Changes;
  problems: Problem[];
  /** The names of the maintainers, delegates, CI systems and bundle owners that were met. */
  users: string[];
  open: OpenPatches;
}

/** The last id of each route whose mail, comments and checks an unfinished run has taken over. */
type Position = Record<Route, number> & { begun: number };

const positionKey = ({ list, client, project }: Migration) =>
  `migration ${list} ${client.api.origin} ${project.id}`;

async function fetchAll(migration: Migration, survey: Survey, size: number, isWhole: () => boolean) {
  const { store, observer } = migration;
  const saved = await readMeta(store.read, positionKey(migration));
  const position: Position = saved
    ? (JSON.parse(saved) as Position)
    : { begun: Date.now(), covers: 0, patches: 0 };
  if (saved) observer.resumed?.(toIso(position.begun));
  const due = (['covers', 'patches'] as const).map((route) => ({
    route,
    items: survey[route].filter(({ id }) => id > position[route]),
  }));
  const total = due.reduce((sum, { items }) => sum + items.length, 0);
  let done = 0;
  for (const { route, items } of due) {
    for (const chunk of chunksOf(items, size)) {
      await takeMail(migration, route, chunk);
      // A resumed run must try again what this one could not read.
      if (isWhole()) position[route] = chunk.at(-1)?.id ?? 0;
      await inTransaction(store, ({ db }) => writeMeta(db, positionKey(migration), JSON.stringify(position)));
      observer.progressed?.('fetch', (done += chunk.length), total);
    }
  }
}

/** This comes after all the mail, because a revision that came later would overtake an open state. */
async function setAll(migration: Migration, { patches, covers }: Survey): Promise<void> {
  const { store, observer } = migration;
  const numberedSeries = new Set<number>();
  let done = 0;
  for (const chunk of chunksOf(patches, SET_PER_STEP)) {
    await inTransaction(
      store,
      async (tx) =>
        takeFields(tx, migration, await takeMailIds(tx.db, migration, 'patch', chunk, numberedSeries)),
      HISTORY,
    );
    observer.progressed?.('set', (done += chunk.length), patches.length);
  }
  for (const chunk of chunksOf(patches, SET_PER_STEP))
    await inTransaction(store, (tx) => stopInheritance(tx, migration, chunk), HISTORY);
  for (const chunk of chunksOf(covers, SET_PER_STEP))
    await inTransaction(store, ({ db }) => takeMailIds(db, migration, 'cover', chunk, numberedSeries));
  for (const { series = [], messageId } of [...patches, ...covers])
    for (const { id } of series)
      if (!numberedSeries.has(id) && numberedSeries.add(id))
        migration.report('left-out', `left out the series id ${id}: <${messageId}> is in no series here`);
}

export async function migratePatchwork(
  store: Store,
  extractor: Extractor,
  client: PatchworkClient,
  { list, stateMap = new Map(), fetchedPerStep = FETCHED_PER_STEP, ...options }: MigrationOptions,
  observer: MigrationObserver = {},
): Promise<MigrationReport> {
  const survey = await surveyProject(client, options.project, stateMap, observer);
  const { project, patches, covers } = survey;
  const problems = new Map<string, Problem>();
  let isWhole = true;
  const migration: Migration = {
    store,
    extractor,
    client,
    clock: new SiteClock(client, project.id, patches),
    project,
    list,
    keepsNoArchive: options.keepsNoArchive ?? false,
    observer,
    changes: { ...NO_CHANGES },
    users: new Set(),
    report(code, message) {
      if (code === 'unread') isWhole = false;
      if (!problems.has(message)) observer.noticed?.({ code, message });
      problems.set(message, { code, message });
    },
  };

  await inTransaction(store, async ({ db }) => {
    await takeProject(db, migration);
    await takeUsers(
      db,
      migration,
      patches.map(({ delegate }) => delegate),
    );
  });
  if (project.subject_match) {
    const prefixes = prefixesOfSubjectMatch(project.subject_match);
    const name = project.link_name.replace(/[^\w.+-]+/g, '-').replace(/^[^a-z\d]+/i, '');
    const isDeclared = (await listProjects(store.read, list)).some(
      (each) => each.declared && each.name === name.toLowerCase(),
    );
    if (!isDeclared) await declareProject(store, { list, name, prefixes, paths: [] });
  }
  for (const chunk of chunksOf(patches, SET_PER_STEP)) await reserveIds(migration, 'patch', chunk);
  for (const chunk of chunksOf(covers, SET_PER_STEP)) await reserveIds(migration, 'cover', chunk);
  await fetchAll(migration, survey, fetchedPerStep, () => isWhole);
  await setAll(migration, survey);
  await takeBundles(migration, patches);
  await inTransaction(store, ({ db }) => writeMeta(db, positionKey(migration), null));
  return {
    project: project.link_name,
    list,
    patches: patches.length,
    covers: covers.length,
    changes: migration.changes,
    problems: [...problems.values()],
    users: [...migration.users].sort(),
    open: await countOpenPatches(migration, patches),
  };
}
