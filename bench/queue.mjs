// Prints a random sample of an archive's queue, with the mail that a reader needs to judge each series.
// Usage: PATCHTRAIL_DATA=FOLDER node bench/queue.mjs [--seed N] [--count N] [--closed-since FILE]
import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { readAnalysis, requireMail } from '../dist/src/archive/read/mail.js';
import { readSeries } from '../dist/src/archive/read/series-record.js';
import { search } from '../dist/src/archive/search/search.js';
import { withoutQuotes } from '../dist/src/patch/quotes.js';
import { proseLines } from '../dist/src/patch/section.js';
import { readStoreLocation } from '../dist/src/settings/settings.js';
import { loadRows } from '../dist/src/store/index/messages.js';
import { openArchive } from '../dist/src/plugins.js';
import { loadRepliesAbout } from '../dist/src/store/tracking/turns.js';

const REPLIES_SHOWN = 3;
const REPLY_LENGTH = 260;
const text = { type: 'string' };
const { values } = parseArgs({ options: { seed: text, count: text, 'closed-since': text } });
const store = await openArchive(readStoreLocation(process.env));
const db = store.read;

async function keysOf(q) {
  const { items } = await search(store, { q, limit: 1e6, snippets: false });
  return items.map(({ messageId }) => messageId);
}

/** The series that are open now or, given an earlier `search --json 'is:series is:open'`, that no longer are. */
async function population() {
  const open = await keysOf('is:series is:open');
  if (!values['closed-since']) return open;
  const before = readFileSync(values['closed-since'], 'utf8').trim().split('\n');
  return before.map((line) => JSON.parse(line).messageId).filter((key) => !open.includes(key));
}

async function describeReply({ source, sender, date, intent }) {
  const { sections } = await readAnalysis(db, (await requireMail(db, source)).id);
  const lines = withoutQuotes(proseLines(sections[0] ?? { lines: [], files: [] }));
  const own = lines
    .join('\n')
    .split(/^-- ?$/m)[0]
    .replace(/\s+/g, ' ');
  return `    ${new Date(date).toISOString().slice(0, 10)} ${sender} (${intent}): ${own.slice(0, REPLY_LENGTH)}`;
}

const all = await population();
const rank = (key) => hash('sha1', `${String(values.seed ?? 1)} ${key}`);
const sample = all.sort((a, b) => rank(a).localeCompare(rank(b))).slice(0, Number(values.count ?? 60));
console.log(`${sample.length} of ${all.length} series`);
for (const [at, key] of sample.entries()) {
  const row = await requireMail(db, key);
  if (row.series === null) continue;
  const { title, version, date, from, waiting, patches } = await readSeries(db, row);
  console.log(`${at + 1}. ${date?.slice(0, 10)} ${from.email} v${version} ${title} <${row.message_id}>`);
  if (waiting) console.log(`  waits on ${waiting.on}: ${waiting.reason}`);
  for (const { title: own, state, stateReason } of patches)
    console.log(`  ${state} ${stateReason?.code ?? ''} ${stateReason?.source ?? ''}: ${own}`);
  const members = (await loadRows(db, 'series', [row.series])).map(({ id }) => id);
  const replies = (await loadRepliesAbout(db, members)).sort((a, b) => a.date - b.date);
  for (const reply of replies.slice(-REPLIES_SHOWN)) console.log(await describeReply(reply));
}
await store.close();
