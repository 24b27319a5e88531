import fc from 'fast-check';
import { findDiffs } from '../../src/patch/diff/find-diffs.ts';
import { parseSubject } from '../../src/patch/subject.ts';
import { parseTrailers } from '../../src/patch/trailers.ts';
import { diff } from '../support/mail.ts';
import { parse } from './parse.ts';

const RUNS = { seed: 2005, numRuns: 500 };

/** Random text alone would never get past a parser's first check, so most pieces are its own tokens. */
const piecesOf = (tokens) =>
  fc.array(fc.oneof({ arbitrary: fc.constantFrom(...tokens), weight: 6 }, fc.string({ unit: 'binary' })), {
    maxLength: 40,
    size: 'max',
  });
const textOf = (tokens) => piecesOf(tokens.split('|')).map((pieces) => pieces.join(''));

const subject = textOf('[|]|(|)|PATCH|RFC|Re:|v|2|/| of | |:|-|=?utf-8?q?|?=');
const people = textOf('\nAcked-by: |\nCc:|\nFixes: |("|")|<|>|(|)|"|@| at |a.org|\n|[EMAIL PROTECTED]| via ');
const diffLines = piecesOf([
  ...diff().split('\n'),
  diff().trimEnd(),
  'diff --git a/f\nb/f --- a/f +++ b/f @@ -1 +1 @@ --- x @@ -1 +1 @@',
  '--- a\n+++ b\n@@ -1,9 +1,0 @@',
  '*** a\n--- b\n***************\n*** 1,3 ****',
  ...'--- 1,3 ----|! x|\\ No newline|Index: f|GIT binary patch|literal 1|rename to "\\3|-- |\u00a0x'.split(
    '|',
  ),
  'x'.repeat(70),
]).map((pieces) => pieces.join('\n').split('\n'));

test('any subject gives a title that is a suffix of the subject', () => {
  fc.assert(
    fc.property(subject, (text) => {
      expect(text.replace(/\s+/g, ' ').trim().endsWith(parseSubject(text).title)).toBe(true);
    }),
    RUNS,
  );
});

test('any text gives trailers whose addresses are well formed or null', () => {
  fc.assert(
    fc.property(people, (text) => {
      const addresses = parseTrailers(text.split('\n')).flatMap(({ email }) => email ?? []);
      expect(addresses.filter((address) => !/^[^\s@]+@[^\s@]+$/.test(address))).toEqual([]);
    }),
    RUNS,
  );
});

test('any lines give diffs that lie inside them, in order, with a sign on each line', () => {
  fc.assert(
    fc.property(diffLines, (lines) => {
      const files = findDiffs(lines);
      const bounds = [0, ...files.flatMap(({ start, end }) => [start, end]), lines.length];
      expect(bounds).toEqual(bounds.toSorted((a, b) => a - b));
      const hunkLines = files.flatMap(({ hunks }) => hunks).flatMap((hunk) => hunk.lines);
      expect(hunkLines.filter((line) => !/^[ +\\-]/.test(line))).toEqual([]);
    }),
    RUNS,
  );
});

test('any mix of such subjects, trailers and diffs in a mail gives a record', async () => {
  const type = fc.constantFrom('text/plain; format=flowed', 'text/plain; charset=latin1', 'multipart/mixed');
  await fc.assert(
    fc.asyncProperty(subject, people, diffLines, type, async (subject, from, lines, type) => {
      const headers = { 'Content-Type': type };
      const fields = { from: from.replaceAll('\n', ' '), subject: subject.replaceAll('\n', ' '), headers };
      const record = await parse({ ...fields, body: [from, ...lines].join('\n') });
      expect(record.messageId).toBe('one@example.org');
    }),
    RUNS,
  );
});
