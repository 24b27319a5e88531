import { percentile, printTable, secondsOf } from './support/measure.mjs';
import { withBothServers } from './support/public-inbox.mjs';
import { QUERIES } from './support/queries.mjs';

const ROUNDS = 10;

/** Both give a web page of the newest 25 matches. Only public-inbox reads `l`. */
async function firstPageMs(url, q) {
  const fetchPage = async () => {
    const response = await fetch(`${url}/list/?${new URLSearchParams({ q, l: '25' })}`);
    await response.arrayBuffer();
    if (!response.ok && response.status !== 404)
      throw new Error(`${url} answered ${response.status} to ${q}`);
  };
  return 1000 * (await secondsOf(fetchPage));
}

export default (paths, { keep }) =>
  withBothServers(paths, keep, async (urls, count) => {
    const names = Object.keys(urls);
    const samples = [];
    for (let round = 0; round <= ROUNDS; round++)
      for (const q of QUERIES)
        for (const name of names) {
          const ms = await firstPageMs(urls[name], q);
          // The first round only warms the caches.
          if (round > 0) samples.push({ q, name, ms });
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
    const overall = [50, 95].map((percent) => row(`all, p${percent}`, percent, () => true));
    printTable([
      [`Milliseconds, ${count} mails`, ...names],
      ...QUERIES.map((q) => row(q, 50, (sample) => sample.q === q)),
      ...overall,
    ]);
    console.log(`\npatchtrail's p95 is ${(overall[1][1] / overall[1][2]).toFixed(2)} of public-inbox's`);
  });
