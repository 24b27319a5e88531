// Mutates real mail, diffs and queries, and reports each input that crashes a parser or is too slow.
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { parseArgs } from 'node:util';
import { searchText } from '../dist/src/archive/parse/search-text.js';
import { extractFacts } from '../dist/src/assemble/mail-facts.js';
import { UnreadableMail } from '../dist/src/mail/limits.js';
import { toAmMail } from '../dist/src/patch/am-mail.js';
import { analyse } from '../dist/src/patch/analyse.js';
import { toRecord } from '../dist/src/patch/record.js';
import { parseQuery } from '../dist/src/query/parse.js';
import { QueryError } from '../dist/src/query/tree.js';
import { Inputs } from '../dist/src/sources/files/inputs.js';
import { readMailFile } from '../dist/src/sources/files/mail-file.js';

const USAGE = 'usage: node bench/fuzz.mjs [--seconds 600] [--seed 1] [--limit-ms 2000] PATH...';
/** Long enough for quadratic work to pass the time limit, and short enough for linear work to stay under it. */
const REPEATED_BYTES = 200_000;
const MAX_MUTATIONS = 6;
// prettier-ignore
const MAIL_PIECES = [
  '\n', '\r\n', ' ', '\t', '\0', '\xff', '\xff\xfe', '\xc2\xa0', '<', '>', '(', ')', '"', '\\', '@', ',', '-', '=', '=\n', ' \n',
  ' at ', ' via ', '=?utf-8?q?=FF?=', '=?x?b?', '[PATCH v2 1/2] ', '\n---\n', '\n-- >8 --\n', '\n@@ -1,2 +1,2 @@\n',
  '\ndiff --git a b\n', '\n--- a\n+++ b\n', '\nGIT binary patch\nliteral 1\n', '\nbegin 644 a\n', '\nend\n', '\nAcked-by: ',
  '\nFrom a Mon Mar  4 10:00:00 2024\nFrom: ', `\nFrom ${'a'.repeat(40)} Mon Sep 17 00:00:00 2001\nSubject: `,
  '<blockquote>', '<ul><li>', '<br>', '<table><tr><td>',
];
// prettier-ignore
const FIELDS = [
  'Content-Type: text/html', 'Content-Type: message/rfc822', 'Content-Type: text/plain; format=flowed; delsp=yes',
  'Content-Type: text/plain; charset=utf-16', 'Content-Type: text/plain; charset=iso-2022-jp',
  'Content-Type: multipart/digest; boundary=-', 'Content-Transfer-Encoding: quoted-printable',
  'Content-Transfer-Encoding: base64', 'From: a en example.org (A)', 'From: A via b <b@example.org>',
];
const QUERIES = [
  's:"a b" AND NOT f:ada',
  '(dfn:src/* OR b:port*) d:2000..today',
  'rt:2.weeks.ago.. -is:patch',
];
const QUERY_PIECES = [
  '(',
  ')',
  '"',
  '*',
  ':',
  '..',
  '-',
  ' OR ',
  ' NOT ',
  ' NEAR ',
  'd:',
  '9999',
  '\0',
  'é',
  ' ',
];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seconds: { type: 'string', default: '600' },
    seed: { type: 'string', default: '1' },
    'limit-ms': { type: 'string', default: '2000' },
  },
});
const [seconds, seed, limitMs] = [values.seconds, values.seed, values['limit-ms']].map(Number);
const mails = [];
for await (const { raw } of await Inputs.find(positionals)) if (raw) mails.push(raw.toString('latin1'));
if (mails.length === 0 || [seconds, seed, limitMs].some(Number.isNaN)) {
  console.error(USAGE);
  process.exit(2);
}

let state = seed;
function below(bound) {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return Math.floor((state / 2 ** 32) * bound);
}
const pick = (items) => items[below(items.length)];

function mutateOnce(text, pieces, others) {
  const at = below(text.length + 1);
  const [head, tail] = [text.slice(0, at), text.slice(at)];
  const flood = (piece) => piece.repeat(below(4) > 0 ? below(20) : REPEATED_BYTES / (piece.length || 1));
  return pick([
    () => head + pick(pieces) + tail,
    () => head + String.fromCharCode(below(256)) + tail.slice(1),
    () => head + tail.slice(below(200)),
    () => head + pick(others).slice(-below(2000)),
    () => head + flood(pick(pieces)) + tail,
    () => head + flood(tail.slice(0, 1 + below(120))) + tail,
  ])();
}

function mutate(text, pieces, others) {
  for (let left = 1 + below(MAX_MUTATIONS); left > 0; left--) text = mutateOnce(text, pieces, others);
  return text;
}

async function readMails(input) {
  for await (const { raw } of readMailFile(Readable.from(input), 'input')) {
    if (!raw) continue;
    const analysis = await analyse(raw);
    toRecord(analysis, Date.now());
    extractFacts(analysis, Date.now());
    searchText(analysis);
    if (analysis.patch) toAmMail(analysis, analysis.patch, [], '[PATCH]');
  }
}

function nextCase() {
  if (below(5) === 0) {
    const query = mutate(pick(QUERIES), QUERY_PIECES, QUERIES);
    return { input: query, run: () => parseQuery(query, Date.now()) };
  }
  const mail = (below(3) === 0 ? `${pick(FIELDS)}\n` : '') + pick(mails);
  const text = `From a Mon Mar  4 10:00:00 2024\n${mutate(mail, MAIL_PIECES, mails)}`;
  const input = Buffer.from(text, 'latin1');
  return { input, run: () => readMails(input) };
}

let folder;
let [count, findings, slowest] = [0, 0, 0];
for (const end = Date.now() + seconds * 1000; Date.now() < end; count++) {
  const { input, run } = nextCase();
  const before = process.cpuUsage();
  let fault;
  try {
    await run();
  } catch (error) {
    if (!(error instanceof UnreadableMail || error instanceof QueryError)) fault = error.stack;
  }
  // Processor time does not grow when the machine is busy with something else.
  const { user, system } = process.cpuUsage(before);
  const ms = Math.round((user + system) / 1000);
  slowest = Math.max(slowest, ms);
  if (ms > limitMs) fault ??= `took ${ms} ms`;
  if (!fault) continue;
  folder ??= mkdtempSync(join(tmpdir(), 'patchtrail-fuzz-'));
  const path = join(folder, `seed-${seed}-input-${count}`);
  writeFileSync(path, input);
  console.log(`${path}: ${fault}`);
  findings++;
}
console.log(`${count} inputs from ${mails.length} mails, ${findings} findings, slowest ${slowest} ms`);
process.exitCode = findings > 0 ? 1 : 0;
