// Reads a mail as Patchwork presents it.
import { hash } from 'node:crypto';
import { addSummariser, type ExtractedMail } from '../../archive/parse/extract.ts';
import { addressesIn, readListIds } from '../../mail/list-identity.ts';
import type { Analysis } from '../../patch/analyse.ts';
import { diffLines, diffText, joinLines, proseLines } from '../../patch/section.ts';

/** Patchwork's specification sets this limit on names and most other fields. */
export const MAX_FIELD_LENGTH = 255;
/** A subject is cut to this before it is read, which bounds the time spent on it. */
const MAX_SUBJECT_LENGTH = 1000;

const LEADING_TAG = /^\[([^\]]*)\]\s*/;
const FILE_LINE = /^(---|\+\+\+) (\S+)/;
const HUNK_HEADER = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/;

export const shorten = (text: string, length = MAX_FIELD_LENGTH) =>
  text.length <= length
    ? text
    : Array.from(text.slice(0, 2 * length))
        .slice(0, length)
        .join('');

/** Turns "[PATCH net v2 1/3] title" into the name "[net,v2,1/3] title". The tag `without` is left out too. */
export function parseName(subject: string | null, without = '') {
  let title = shorten(subject ?? '', MAX_SUBJECT_LENGTH).replace(/^(?:(?:re|fwd?)[:\s]\s*)+/i, '');
  const words: string[] = [];
  for (let tag; (tag = LEADING_TAG.exec(title)); title = title.slice(tag[0].length))
    words.push(...(tag[1] ?? '').split(/[,\s]+/));
  const prefixes = words.filter((word) => !['', 'patch', without.toLowerCase()].includes(word.toLowerCase()));
  const name = `${prefixes.length > 0 ? `[${prefixes.join()}] ` : ''}${title}`.trim();
  return { name: shorten(name) || '(no subject)', title: shorten(title), prefixes };
}

function hashedLine(line: string): string | null {
  if (line[0] === ' ') return line;
  const file = line.length > 4 && line[3] === ' ' && FILE_LINE.exec(line);
  if (file) return `${file[1]} ${file[1] === '---' ? 'a' : 'b'}/${file[2]?.replace(/^[^/]*\/?/, '')}`;
  if (line[0] === '+' || line[0] === '-') return line;
  const hunk = HUNK_HEADER.exec(line);
  return hunk && `@@ -${Number(hunk[1] ?? 1)} +${Number(hunk[2] ?? 1)} @@`;
}

/** Drops the white space at both ends of a text, as `trim` would. */
function trimLines(lines: string[]): string[] {
  const hasText = (line: string) => line.trim() !== '';
  const kept = lines.slice(Math.max(0, lines.findIndex(hasText)), lines.findLastIndex(hasText) + 1);
  kept[0] = kept[0]?.trimStart() ?? '';
  kept.push(kept.pop()?.trimEnd() ?? '');
  return kept;
}

/** Maintainers' hooks compute this from a commit, and look the patch up by it. It is not git's patch id. */
function hashDiff(lines: string[]): string {
  const hashed = [];
  for (const line of trimLines(lines)) {
    const kept = hashedLine(line.includes('\r') ? line.replaceAll('\r', '') : line);
    if (kept !== null) hashed.push(kept);
  }
  hashed.push('');
  return hash('sha1', hashed.join('\n'));
}

export const diffOf = ({ sections }: Analysis) => sections.map(diffText).join('') || null;

/** The text without the signature and, for a patch, without the diff. */
export function contentOf({ sections }: Analysis, isPatch: boolean): string {
  const text = sections
    .map((section) => (isPatch ? proseLines(section) : section.lines).join('\n'))
    .join('\n');
  return text
    .split(/^(?:-- |_{40,})$/m, 1)
    .join('')
    .trim();
}

/** What is stored of each mail, so that a list of them needs no parsing. */
function summariseForPatchwork(analysis: Analysis) {
  const { mail, kind, pull, sections } = analysis;
  const diff = kind === 'patch' || kind === 'pull' ? joinLines(sections.map(diffLines)) : [];
  const { name, title } = parseName(mail.subject ?? analysis.subject.title);
  return {
    row: {
      name,
      title: kind === 'cover' ? title : null,
      sender_name: mail.from.name && shorten(mail.from.name),
      sender_address: mail.from.email && shorten(mail.from.email),
      hash: diff.length > 0 ? hashDiff(diff) : null,
      pull_url: kind === 'pull' && pull ? shorten([pull.url, pull.ref ?? ''].join(' ').trim()) : null,
    },
    listId: readListIds(mail.header)[0],
    listAddress: addressesIn(mail.header, ['list-post', 'x-mailing-list', 'x-beenthere'])[0],
  };
}

type PatchworkSummary = ReturnType<typeof summariseForPatchwork>;

const NAME = 'patchwork';
addSummariser(NAME, summariseForPatchwork);
export const summaryOf = ({ summaries }: ExtractedMail) => summaries[NAME] as PatchworkSummary;
