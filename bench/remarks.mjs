import { hash } from 'node:crypto';
import { readAnalysis } from '../dist/src/archive/read/mail.js';
import { RemarkReader } from '../dist/src/archive/read/remarks.js';
import { rowsOf } from '../dist/src/patch/diff/rows.js';
import { readStoreLocation } from '../dist/src/settings/settings.js';
import { openArchive } from '../dist/src/plugins.js';

const SAMPLE_SIZE = 50;
const LINES_SHOWN = 3;
const isChange = (text) => /^(?:\+|-(?!-? *$|-- *$| \w)|@@ )/.test(text);

/** Judged by the quote's shape alone, so that the count does not depend on what could be placed. */
function followsDiffLine({ quote }) {
  const last = quote.at(-1);
  const run = quote
    .slice(quote.findLastIndex(({ depth }) => depth !== last.depth) + 1)
    .map(({ text }) => text);
  if (!last || run.some((text) => /^-- ?$/.test(text))) return false;
  return isChange(last.text) || (/^\s/.test(last.text) && run.some(isChange));
}

function print(label, { quote, lines, reply, place, answers }, { files }) {
  const show = (mark, text) => console.log(`  ${mark} ${text.replace(/\s+/g, ' ').slice(0, 80)}`);
  console.log(`${label} ${reply.messageId}${answers ? ' (answers a remark)' : ''}`);
  for (const { text } of quote.slice(-LINES_SHOWN)) show('>', text);
  show(':', lines.join(' '));
  if (!place) return;
  const rows = rowsOf(files[place.file]);
  const copies = files.flatMap(rowsOf).filter(({ text }) => text === rows[place.row]?.text).length;
  console.log(`  in ${files[place.file].path}, row ${place.row}; the patch has this line ${copies} times`);
  for (const { text } of rows.slice(Math.max(0, place.row - LINES_SHOWN + 1), place.row + 1)) show('=', text);
}

function printSample(label, found, seed) {
  const rank = ({ remark }) => hash('sha1', `${seed} ${remark.reply.messageId} ${remark.lines[0]}`);
  const sample = found
    .map((each) => ({ ...each, rank: rank(each) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1));
  sample.slice(0, SAMPLE_SIZE).forEach(({ remark, patch }, at) => print(`${label}${at + 1}`, remark, patch));
}

export default async function remarks(folder, { seed, verbose }) {
  const store = await openArchive(readStoreLocation({ PATCHTRAIL_DATA: folder }));
  const db = store.read;
  const patches = await db
    .selectFrom('messages')
    .selectAll()
    .where('kind', '=', 'patch')
    .where('id', 'in', db.selectFrom('messages').select('about').where('kind', '=', 'reply'))
    .execute();
  const found = [];
  let slowest = 0;
  for (const row of patches) {
    const start = performance.now();
    const analysis = await readAnalysis(db, row.id);
    const { remarks: all } = await new RemarkReader(db).readAll(row, analysis);
    slowest = Math.max(slowest, performance.now() - start);
    for (const remark of all) found.push({ remark, patch: analysis.patch });
  }
  await store.close();

  const onDiff = found.filter(({ remark }) => followsDiffLine(remark));
  const missed = onDiff.filter(({ remark }) => !remark.place);
  const placed = found.filter(({ remark }) => remark.place);
  const onLine = placed.filter(({ remark }) => !remark.answers);
  const share = (100 * (1 - missed.length / onDiff.length)).toFixed(1);
  console.log(`${patches.length} patches have replies. The slowest took ${Math.round(slowest)} ms.`);
  console.log(
    `${onDiff.length} remarks follow a quoted diff line, and ${onDiff.length - missed.length} (${share}%) are placed.`,
  );
  console.log(
    `In all, ${onLine.length} remarks stand under a line, with ${placed.length - onLine.length} answers.\n`,
  );
  console.log('Is each remark (:) under the line (=) that its quote (>) ends with?\n');
  printSample('P', onLine, seed);
  if (verbose) printSample('Missed ', missed, seed);
}
