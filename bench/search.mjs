import { percentile, printTable } from './support/measure.mjs';
import { withBothServers } from './support/public-inbox.mjs';
import { QUERIES, timePage, WORD_QUERIES } from './support/queries.mjs';

const WARMING_ROUNDS = 10;
const ROUNDS = 10;

/** Asks for each page by turns, since the speed of a shared machine drifts. */
async function compare(heading, queries, pages) {
  const names = Object.keys(pages);
  const samples = [];
  for (let round = -WARMING_ROUNDS; round < ROUNDS; round++)
    for (const name of names)
      for (const q of queries) {
        const ms = await timePage(pages[name](q));
        if (round >= 0) samples.push({ q, name, ms });
      }
  const row = (label, percent, wanted) => [
    label,
    ...names.map((name) =>
      percentile(
        samples.filter((sample) => sample.name === name && wanted(sample)).map(({ ms }) => ms),
        percent,
      ),
    ),
  ];
  printTable([
    [heading, ...names],
    ...queries.map((q) => row(q, 50, (sample) => sample.q === q)),
    ...[50, 95].map((percent) => row(`all, p${percent}`, percent, () => true)),
  ]);
  console.log();
}

export default (paths, { keep }) =>
  withBothServers(paths, keep, async (urls, count) => {
    const ours = (parameters) => `${urls.patchtrail}/list/?${new URLSearchParams(parameters)}`;
    // public-inbox's page has 200 matches, unless `l` says otherwise. `r` is its order by relevance.
    const theirs = (q, more = '') =>
      `${urls['public-inbox']}/list/?${new URLSearchParams({ q, l: '25' })}${more}`;
    await compare(`Exact, ms, ${count} mails`, QUERIES, {
      patchtrail: (q) => ours({ q, sort: 'date' }),
      'public-inbox': (q) => theirs(q),
    });
    await compare(`Ranked, ms, ${count} mails`, WORD_QUERIES, {
      patchtrail: (q) => ours({ q }),
      'public-inbox, any word': (q) => theirs(q.replaceAll(' ', ' OR '), '&r'),
      'public-inbox, all words': (q) => theirs(q, '&r'),
    });
  });
