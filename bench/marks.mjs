// Prints random remarks with what a reader needs to judge their marks: the answers, and what later revisions did.
import { hash } from 'node:crypto';
import { rollup } from 'd3-array';
import { compareSeries } from '../dist/src/archive/read/compare-series.js';
import { readAnalysis, requireMail } from '../dist/src/archive/read/mail.js';
import { findNextRevision } from '../dist/src/archive/read/revisions.js';
import { readSeriesRemarks } from '../dist/src/archive/read/series-remarks.js';
import { isChanged } from '../dist/src/patch/interdiff.js';
import { isQuoted } from '../dist/src/patch/quotes.js';
import { openArchive } from '../dist/src/plugins.js';
import { readStoreLocation } from '../dist/src/settings/settings.js';

/** The remarks are drawn from this many random series with replies, since reading all takes minutes. */
const SERIES = 600;
const NEAR = { ROWS: 6, LINES: 14 };

const show = (mark, text, length = 100) =>
  console.log(` ${mark} ${text.replace(/\s+/g, ' ').slice(0, length)}`);
const shuffled = (items, keyOf) =>
  items
    .map((item) => ({ item, rank: hash('sha1', keyOf(item)) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1))
    .map(({ item }) => item);

/** The replies to the review that were not taken for answers to this remark. */
async function printOtherReplies(db, patch, { messageId, replies }) {
  for (const row of await db.selectFrom('messages').selectAll().where('about', '=', patch.id).execute()) {
    const { mail, sections } = await readAnalysis(db, row.id);
    if (mail.references.at(-1) !== messageId || replies.some((each) => each.messageId === row.message_id))
      continue;
    const text = (sections[0]?.lines ?? []).filter((line) => !isQuoted(line) && !line.endsWith('wrote:'));
    show(`other reply (${row.sender === patch.sender ? 'author' : mail.from.name}):`, text.join(' '), 300);
  }
}

async function printChanges(db, patch, { changedIn, path, row }) {
  const next = await findNextRevision(db, patch.series);
  const later = changedIn
    ? await requireMail(db, changedIn.key)
    : await db
        .selectFrom('messages')
        .selectAll()
        .where('id', '=', next ?? 0)
        .executeTakeFirst();
  if (!later) return console.log(' no later revision');
  const compared = (await compareSeries(db, patch, later)).find(({ before, change }) =>
    patch.kind === 'patch' ? before === patch.message_id : change !== 'unchanged',
  );
  const parts = compared?.parts.filter(isChanged) ?? [];
  show(
    `v${later.version}:`,
    `${compared?.reason ?? compared?.change ?? 'no pair'} ${parts.map(({ before, after }) => (before ?? after).name.split('/').at(-1)).join()}`,
  );
  const lines = (path ? parts.filter(({ before }) => before?.name === path) : parts).flatMap(
    (part) => part.lines,
  );
  let at = 0;
  const near = lines.filter(({ earlier, text }) => {
    at = earlier ?? at;
    return /^[+-]/.test(text) && (!path || Math.abs(at - row) <= NEAR.ROWS);
  });
  const removed = near.filter(({ text }) => text[0] === '-').slice(0, NEAR.LINES / 2);
  const added = near.filter(({ text }) => text[0] === '+').slice(0, NEAR.LINES / 2);
  for (const { text } of near.filter((line) => removed.includes(line) || added.includes(line)))
    show(' ', text, 80);
}

export default async function marks(folder, { seed, count }) {
  const store = await openArchive(readStoreLocation({ PATCHTRAIL_DATA: folder }));
  const db = store.read;
  const discussed = db
    .selectFrom('messages')
    .select('series')
    .where('id', 'in', db.selectFrom('messages').select('about'));
  const keys = await db.selectFrom('messages').selectAll().where('id', 'in', discussed).execute();
  const found = [];
  const times = [];
  let cut = 0;
  for (const row of shuffled(keys, ({ message_id }) => `${seed} ${message_id}`).slice(0, SERIES)) {
    const start = performance.now();
    const { items, complete } = await readSeriesRemarks(db, row);
    times.push(Math.round(performance.now() - start));
    found.push(...items);
    cut += Number(!complete);
  }
  times.sort((a, b) => a - b);
  console.log(
    `${times.length} series: median ${times[times.length >> 1]} ms, slowest ${times.at(-1)} ms, ${cut} cut.`,
  );
  console.log(
    rollup(
      found,
      ({ length }) => length,
      ({ mark }) => mark,
    ),
  );

  const sample = shuffled(found, ({ messageId, text }) => `${seed} ${messageId} ${text}`).slice(0, count);
  for (const [at, remark] of sample.entries()) {
    const { mark, topic, messageId, from, on, quote, text, replies } = remark;
    console.log(
      `\n${at + 1}. ${mark.toUpperCase()} ${topic} v${on.version}${on.landed ? ' landed' : ''} ${messageId}`,
    );
    for (const line of quote) show('>', line, 80);
    show(`${from.name}:`, text, 330);
    for (const reply of replies.slice(0, 2)) show(`answer (${reply.from.name}):`, reply.text, 160);
    const patch = await requireMail(db, on.messageId);
    if (mark === 'open') await printOtherReplies(db, patch, remark);
    await printChanges(db, patch, remark);
  }
  await store.close();
}
