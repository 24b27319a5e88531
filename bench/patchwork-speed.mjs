// Times the same lists on a Patchwork and on patchtrail, which should hold the same mail.
// Start patchtrail with PATCHTRAIL_RATE_LIMIT=0, and keep the machine otherwise idle.
import { parseArgs } from 'node:util';

const { values, positionals: apis } = parseArgs({
  allowPositionals: true,
  options: { project: { type: 'string' }, rounds: { type: 'string', default: '50' } },
});
if (apis.length !== 2 || !values.project || !(Number(values.rounds) >= 1)) {
  console.error(
    'usage: patchwork-speed.mjs PATCHWORK-API-URL PATCHTRAIL-API-URL --project NAME [--rounds N]',
  );
  process.exit(2);
}

const WARM_UP_ROUNDS = 10;
const project = `project=${encodeURIComponent(values.project)}`;
const PATHS = [
  'patches/',
  `patches/?${project}&order=-date`,
  `patches/?${project}&state=new&state=under-review&archived=false`,
  `patches/?${project}&per_page=250`,
  'series/',
  `series/?${project}&order=-date`,
  `series/?${project}&per_page=250`,
];

async function time(api, path) {
  const url = `${api.replace(/\/?$/, '/')}${path}`;
  const start = performance.now();
  const response = await fetch(url, { headers: { accept: 'application/json' } });
  const text = await response.text();
  const milliseconds = performance.now() - start;
  if (!response.ok) throw new Error(`expected 200 from ${url}, got ${response.status}`);
  return { milliseconds, items: JSON.parse(text).length };
}

const median = (runs) => runs.map(({ milliseconds }) => milliseconds).sort((a, b) => a - b)[runs.length >> 1];

const rows = {};
for (const path of PATHS) {
  const [theirs, ours] = [[], []];
  // The servers take turns, so that a disturbance hits both.
  for (let round = -WARM_UP_ROUNDS; round < Number(values.rounds); round++) {
    const pair = [await time(apis[0], path), await time(apis[1], path)];
    if (round < 0) continue;
    theirs.push(pair[0]);
    ours.push(pair[1]);
  }
  rows[path] = {
    items: `${theirs[0].items} / ${ours[0].items}`,
    'Patchwork, ms': Number(median(theirs).toFixed(1)),
    'patchtrail, ms': Number(median(ours).toFixed(1)),
    'times as fast': Number((median(theirs) / median(ours)).toFixed(1)),
  };
}
console.table(rows);
