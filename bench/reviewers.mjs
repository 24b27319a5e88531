import { hash } from 'node:crypto';
import { group, rollups, sort } from 'd3-array';
import { loadAliases } from '../dist/src/archive/people/aliases.js';
import { suggestReviewers } from '../dist/src/archive/reviewers/suggest.js';
import { openArchive } from '../dist/src/plugins.js';
import { readStoreLocation } from '../dist/src/settings/settings.js';
import { loadRows } from '../dist/src/store/index/messages.js';
import { loadAnswers, loadNamed } from '../dist/src/store/reviewers/history.js';
import { percentile, printTable } from './support/measure.mjs';

const YEAR_MS = 365 * 24 * 3600 * 1000;

/** Asks for three reviewers as each series was sent, and prints how often one of them went on to review it. */
export default async function reviewers(data, { count, seed, trailers }) {
  const store = await openArchive(readStoreLocation({ PATCHTRAIL_DATA: data }));
  const db = store.read;
  const aliases = await loadAliases(db);
  const ids = (await db.selectFrom('series').select('id').where('present', '>', 0).execute()).map(
    ({ id }) => id,
  );
  const members = await loadRows(db, 'series', ids);
  const byId = new Map(members.map((row) => [row.id, row]));
  const credits = await loadNamed(db, [...byId.keys()], ['Author']);
  const named = credits.map(({ message, email }) => ({
    series: byId.get(message).series,
    sender: email ?? '',
  }));
  const authors = group(
    [...members, ...named],
    ({ series }) => series,
    ({ sender }) => aliases.personOf(sender),
  );
  const given = db
    .selectFrom('reviews')
    .innerJoin('messages as patch', 'patch.id', 'reviews.message')
    .innerJoin('messages as reply', 'reply.id', 'reviews.source')
    .select(['patch.series', 'reply.sender', 'reply.date'])
    .where('role', 'in', ['Reviewed-by', 'Acked-by'])
    .where('sender_match', '<>', 'none');
  const reviews = (await (trailers ? given.execute() : loadAnswers(db, ids, Date.now())))
    .map(({ series, sender, date }) => ({ series, date, person: aliases.personOf(sender) }))
    .filter(({ series, person }) => authors.get(series)?.has(person) === false);
  const reviewersOf = group(
    reviews,
    ({ series }) => series,
    ({ person }) => person,
  );
  const once = [...reviewersOf.values()].flatMap((people) =>
    [...people.values()].map((own) => sort(own, ({ date }) => date)[0]),
  );
  const busiest = (some) =>
    sort(
      rollups(
        some,
        ({ length }) => length,
        ({ person }) => person,
      ),
      ([, total]) => -total,
    ).map(([person]) => person);
  const ever = busiest(once);

  const rows = sort(
    [...reviewersOf.keys()].map((id) => byId.get(id)),
    (row) => hash('sha1', `${seed} ${row.message_id}`),
  ).slice(0, count);
  const [scores, times] = [new Map(), []];
  for (const row of rows) {
    const start = performance.now();
    const { items } = await suggestReviewers(store, { row, before: row.date });
    times.push(performance.now() - start);
    const others = (people) => people.filter((person) => !authors.get(row.id).has(person));
    const lastYear = once.filter(({ date }) => date < row.date && date >= row.date - YEAR_MS);
    for (const [name, people] of [
      ['the suggestions', items.map(({ email }) => aliases.personOf(email))],
      ['always the three busiest of the whole archive', ever],
      ['the busiest of the year before, without the author', others(busiest(lastYear))],
    ]) {
      const place = people.slice(0, 3).findIndex((person) => reviewersOf.get(row.id).has(person));
      scores.set(name, [...(scores.get(name) ?? []), place]);
    }
  }
  await store.close();

  const share = (places, test) => `${((100 * places.filter(test).length) / places.length).toFixed(1)}%`;
  console.log(`${rows.length} of ${reviewersOf.size} reviewed series, seed ${seed}`);
  printTable([
    ['Naming', 'A reviewer among three', 'The first is one'],
    ...[...scores].map(([name, places]) => [
      name,
      share(places, (at) => at >= 0),
      share(places, (at) => at === 0),
    ]),
  ]);
  const [median, slow] = [50, 95].map((percent) => percentile(times, percent)?.toFixed(0));
  console.log(`One series takes ${median} ms at the median, and ${slow} ms at the 95th percentile`);
}
