// Times each parser on hostile input of size N and 4N. Linear work grows about 4 times, quadratic 16.
import { analyse } from '../dist/src/patch/analyse.js';
import { findDiffs } from '../dist/src/patch/diff/find-diffs.js';
import { toRecord } from '../dist/src/patch/record.js';
import { parseSubject } from '../dist/src/patch/subject.js';
import { parseTrailers } from '../dist/src/patch/trailers.js';
import { readMailFile } from '../dist/src/sources/files/mail-file.js';

const SIZE = 200_000;
const RUNS = 3;
const MAX_GROWTH = 10;
/** Below this, the ratio shows the timer and the garbage collector rather than the parser. */
const NOISE_MS = 50;

const FILE = 'diff --git a/f b/f\n--- a/f\n+++ b/f\n';
const HUNK = '@@ -1 +1 @@\n-a\n+b\n';
const SEPARATOR = 'From ada@example.org Mon Mar  2 10:00:00 2020\n';
const HEADER = 'From: ada@example.org\nSubject: [PATCH] x\n';
const WEB_HEADER = 'From: ada at example.org (Ada)\nSubject: [PATCH] x\n';

async function readFile(text) {
  const bytes = Buffer.from(text);
  async function* chunks() {
    for (let at = 0; at < bytes.length; at += 65_536) yield bytes.subarray(at, at + 65_536);
  }
  const found = [];
  for await (const each of readMailFile(chunks(), 'bench')) found.push(each);
  return found;
}

const PARSERS = {
  subject: parseSubject,
  trailer: (text) => parseTrailers(text.split('\n')),
  diff: (text) => findDiffs(text.split('\n')),
  mbox: readFile,
  mail: async (text) => toRecord(await analyse(Buffer.from(text)), Date.now()),
};

/** Each shape is a name, the text before, the unit that is repeated to size, and the text after. */
const SHAPES = {
  subject: [
    ['open brackets', '', '[', ''],
    ['bracket pairs', '', '[]', 'x'],
    ['tags', '', '[PATCH v2 1/2] ', 'x'],
    ['reply prefixes', '', 'Re: ', 'x'],
    ['spaces', '[PATCH', ' ', 'x'],
    ['digits', '[PATCH ', '1', '] x'],
  ],
  trailer: [
    ['long key', '', 'a-', ': x'],
    ['angle brackets', 'Acked-by: ', '<', ''],
    ['spelled addresses', 'Acked-by: ', 'a at ', ''],
    ['spaces', 'Acked-by:', ' ', ''],
    ['many trailers', '', 'Acked-by: Ada <ada@example.org>\n', ''],
  ],
  diff: [
    ['long line', `${FILE}@@ -1 +1 @@\n-a\n+`, 'x', ''],
    ['long path', 'diff --git ', '"a\\ ', `\n--- a/f\n+++ b/f\n${HUNK}`],
    ['many files', '', FILE + HUNK, ''],
    ['many hunks', FILE, HUNK, ''],
    ['headers alone', '', 'diff --git a/f b/f\n', ''],
    ['refilled headers', '', 'diff --git a/f\nb/f --- a/f +++ b/f @@ -1 +1 @@\n-a\n', ''],
    ['marker lines', '', '--- a\n', ''],
    ['Index lines', '', 'Index: f\n', ''],
    ['hunks with huge counts', FILE, '@@ -1,99999999 +1,99999999 @@\n-a\n', ''],
    ['files with huge counts', '', '--- a\n+++ b\n@@ -1,99999999 +1,99999999 @@\n', ''],
    ['wrapped lines', `${FILE}@@ -1 +1 @@\n-a\n+`, `${'x'.repeat(70)}\n`, ''],
    ['context hunks', '*** a\n--- b\n', `${'*'.repeat(15)}\n*** 1,99999 ****\n! a\n`, ''],
    ['binary data', 'diff --git a/f b/f\nindex 1..2\nGIT binary patch\n', 'literal 1\n\n', ''],
  ],
  mbox: [
    ['long line', `${SEPARATOR}${HEADER}\n`, 'x', ''],
    ['From lines', `${SEPARATOR}${HEADER}\n`, 'From \n', ''],
    ['near separators', `${SEPARATOR}${HEADER}\n`, `From ${'Mon Jan 1 '.repeat(30)}\n`, ''],
    ['quote marks', `${SEPARATOR}${HEADER}\n>From x\n`, '>', ''],
    ['many mails', '', `${SEPARATOR}${HEADER}\nx\n\n`, ''],
    ['page of blank lines', 'x', ' \n', 'x'],
  ],
  mail: [
    ['brackets in From', 'Subject: x\nFrom: ', '(<', '\n\nx'],
    ['brackets in To', `${HEADER}To: `, '(<', '\n\nx'],
    ['groups in To', `${HEADER}To: `, 'a:', '\n\nx'],
    ['many recipients', `${HEADER}Cc: `, 'a@example.org, ', '\n\nx'],
    ['brackets in References', `${HEADER}References: `, '<"', '\n\nx'],
    ['many references', `${HEADER}In-Reply-To: `, '<a@b>', '\n\nx'],
    ['encoded words', 'Subject: ', '=?utf-8?q?a?= ', '\n\nx'],
    ['open encoded words', 'Subject: ', '=?a?q?', '\n\nx'],
    ['many fields', HEADER, 'A: b\n', '\nx'],
    ['folded field', `${HEADER}A: b\n`, ' c\n', '\nx'],
    ['spaces in a field', 'Subject: x', ' ', 'x\n\nx'],
    ['parameters', `${HEADER}Content-Type: text/plain`, '; a*1=b', '\n\nx'],
    ['diffstat bars', `${HEADER}\n`, '| ', `\n${FILE}${HUNK}`],
    ['spaces in a diffstat', `${HEADER}\nf |`, ' ', `x\n${FILE}${HUNK}`],
    ['scissors', `${HEADER}\n`, '-- >8 --\n', FILE + HUNK],
    ['in-body fields', `${HEADER}\n`, 'From: x\n', FILE + HUNK],
    ['pull invitations', `${HEADER}\n`, 'pull available in ', ''],
    ['spaces after an invitation', `${HEADER}\navailable`, ' ', 'x'],
    ['spaces in a footer', `${HEADER}\n-- \nx mailing list -- `, ' ', '\rx'],
    ['unmarked quotes', `${HEADER}\n`, '-----Original Message-----\n', ''],
    ['blank lines', `${HEADER}\n`, '\n', FILE + HUNK],
    ['spelled addresses', `${WEB_HEADER}\n${FILE}@@ -1 +1 @@\n-a\n+`, 'a at a-', ''],
    ['spelled node', `${WEB_HEADER}\n${FILE}@@ -1 +1 @@\n-a\n+a at `, 'a', ''],
    ['scrubbed notices', `${WEB_HEADER}\n`, 'An HTML attachment was scrubbed...\nURL: x\n', ''],
    ['flowed', `${HEADER}Content-Type: text/plain; format=flowed\n\n`, 'word \n', FILE + HUNK],
    ['quoted-printable', `${HEADER}Content-Transfer-Encoding: quoted-printable\n\n`, ' ', 'x'],
    ['base64 padding', `${HEADER}Content-Transfer-Encoding: base64\n\n`, 'YQ==', ''],
    ['nested HTML', `${HEADER}Content-Type: text/html\n\n`, '<div>', 'x'],
  ],
};

async function time(parse, text) {
  let best = Infinity;
  for (let run = 0; run < RUNS; run++) {
    const start = performance.now();
    await parse(text);
    best = Math.min(best, performance.now() - start);
  }
  return best;
}

function printRow(parser, shape, ...figures) {
  console.log(parser.padEnd(9) + shape.padEnd(28) + figures.map((cell) => cell.padStart(10)).join(''));
}

console.log(`N = ${SIZE} characters, best of ${RUNS} runs`);
printRow('parser', 'shape', 'N ms', '4N ms', 'growth');
for (const [parser, shapes] of Object.entries(SHAPES)) {
  for (const [shape, before, unit, after] of shapes) {
    const sized = (size) => before + unit.repeat(size / unit.length) + after;
    const small = await time(PARSERS[parser], sized(SIZE));
    const large = await time(PARSERS[parser], sized(4 * SIZE));
    const isLinear = large < NOISE_MS || large / small < MAX_GROWTH;
    const growth = (large / small).toFixed(1);
    printRow(parser, shape, small.toFixed(1), large.toFixed(1), growth, isLinear ? '' : 'TOO STEEP');
    if (!isLinear) process.exitCode = 1;
  }
}
