// What must hold of every archive, by the declarations in src/store/tables.ts.
import { sql } from 'kysely';
import { finishThreads, upgradeSomeMails } from '../../src/archive/index/catch-up.ts';
import { indexAllPending } from '../../src/archive/index/pipeline.ts';
import { tombstoneOf } from '../../src/archive/index/tombstones.ts';
import { matchWaitingPatches } from '../../src/archive/landing/match-patches.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { addPending } from '../../src/store/ingest/pending.ts';
import { OWNERS, TABLES } from '../../src/store/tables.ts';

const COPIES_PER_BATCH = 400;
/** Only a sync with the repository works this column out. */
const FROM_GIT = { matches: { edits: undefined } };

const withLifetime = (wanted) => [...TABLES.keys()].filter((table) => TABLES.get(table).lifetime === wanted);
const rowsOf = async (db, query) => (await query.execute(db)).rows;

/** One statement, since a round trip to PostgreSQL for each table would cost more than most tests. */
async function tablesWithRows(db) {
  const probes = [...TABLES.keys()].map(
    (table) => `select '${table}' as name where exists (select 1 from ${table})`,
  );
  return new Set((await rowsOf(db, sql.raw(probes.join(' union all ')))).map(({ name }) => name));
}

/** A durable row may name a mail that is absent for now, and never one that was removed. */
async function findDangling(db, filled) {
  const removed = filled.has('tombstones') ? await rowsOf(db, sql`select sha256 from tombstones`) : [];
  const tombstones = new Set(removed.map(({ sha256 }) => sha256));
  const dangling = [];
  for (const table of filled) {
    const { lifetime, belongsTo, refersTo } = TABLES.get(table);
    for (const [column, owner] of Object.entries({ ...belongsTo, ...refersTo })) {
      const mayBeAbsent = owner === 'messageId' && lifetime === 'durable';
      if (mayBeAbsent && tombstones.size === 0) continue;
      const owners = OWNERS[owner] ? `id from ${OWNERS[owner]}` : 'message_id from messages';
      const absent = `select distinct ${column} as id from ${table} where ${column} is not null and ${column} not in (select ${owners})`;
      for (const { id } of await rowsOf(db, sql.raw(absent)))
        if (!mayBeAbsent || tombstones.has(tombstoneOf(id)))
          dangling.push(`dangles: ${table}.${column} = ${id}`);
    }
  }
  return dangling;
}

async function dumpDerived(db, filled) {
  const lines = new Set<string>();
  for (const table of withLifetime('derived').filter((each) => filled.has(each)))
    for (const row of await db.selectFrom(table).selectAll().execute()) {
      let line = `${table} ${JSON.stringify({ ...row, ...FROM_GIT[table] })}`;
      while (lines.has(line)) line += ' again';
      lines.add(line);
    }
  return lines;
}

/** Does what a daemon would still do, and returns the tables that then have rows. */
async function finishWork(store) {
  await indexAllPending(store, extract);
  while ((await upgradeSomeMails(store, extract)) > 0);
  await finishThreads(store);
  await matchWaitingPatches(store);
  return tablesWithRows(store.read);
}

function discardDerived(store, filled) {
  return store.write(async (db, fullText) => {
    const mails = await rowsOf(db, sql`select id from messages`);
    const copies = await rowsOf(
      db,
      sql`select raw from receipts except select raw from set_aside union select raw from copies order by raw`,
    );
    // A patch keeps its fingerprint when its list loses its repository.
    await sql`insert into unmatched (message, is_news) select message, 0 from patch_fingerprints`.execute(db);
    await fullText.remove(
      db,
      mails.map(({ id }) => id),
    );
    for (const table of withLifetime('derived')) if (filled.has(table)) await db.deleteFrom(table).execute();
    while (copies.length > 0)
      await addPending(
        db,
        copies.splice(0, COPIES_PER_BATCH).map(({ raw }) => ({ raw, isNews: false })),
      );
  });
}

function expectNone(faults) {
  const advice = 'a test that damages it on purpose calls archive.isDamaged(reason)';
  if (faults.length > 0)
    throw new Error(`the archive is not consistent; ${advice}\n${faults.slice(0, 20).join('\n')}`);
}

/** Fails if a reference dangles, or if a rebuild gives other rows. It rebuilds in place, so call it last. */
export async function expectConsistent(store) {
  // Indexing would wait without end for a pending copy that is not there.
  expectNone(await findDangling(store.read, new Set(['pending'])));
  const filled = await finishWork(store);
  expectNone(await findDangling(store.read, filled));
  const before = await dumpDerived(store.read, filled);
  if (before.size === 0 && !filled.has('receipts')) return;
  await discardDerived(store, filled);
  const after = await dumpDerived(store.read, await finishWork(store));
  expectNone([
    ...[...before].filter((line) => !after.has(line)).map((line) => `was stored: ${line}`),
    ...[...after].filter((line) => !before.has(line)).map((line) => `is rebuilt: ${line}`),
  ]);
}
