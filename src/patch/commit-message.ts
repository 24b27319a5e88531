import { formatMailDate, parseZonedDate, type ZonedDate } from '../mail/date.ts';
import { decodeHeaderText } from '../mail/header.ts';
import { parseMailbox, parseTypedPerson, type Person } from '../mail/person.ts';
import { isScissors } from './scissors.ts';

/** The text before a diff, divided as `git am --scissors` divides it. */
export interface Preamble {
  author: Person | null;
  subject: string | null;
  date: ZonedDate | null;
  message: string[];
  /** The lines after `---`, which hold remarks for reviewers and the diffstat. */
  notes: string[];
}

const IN_BODY_FIELD =
  /^(from|author|subject|date|message-id|in-reply-to|references|to|cc|mime-version|content-[a-z-]+|x-[a-z-]+): *(.*)/i;
/** git reads only these, and leaves any other line in the message. */
const GIT_FIELD = /^(from|subject|date): *(.*)/i;
const TITLE_LINE = /^\[PATCH\]\s/;
const COMMIT_LINE = /^(?:>?From [0-9a-f]{40}\b|commit [0-9a-f]{40}\b|commit [0-9a-f]{7,39}$)/;
const PATCH_SUBJECT = /^Subject: \[[^\]]{0,40}PATCH/;
const MERCURIAL_FIELD =
  /^# (?:HG changeset patch|User (.*)|Date (\d+) (-?\d+)|Node ID|Parent|Branch|EXP-Topic| {4})/;
const DIFFSTAT = /^ ?\S.{0,300}\| +(?:\d+ ?[+-]*|Bin\b.*)$|^ ?\d+ files? changed/;

/** A header starts within this many lines after the scissors. */
const HEADER_LOOKAHEAD_LINES = 3;

function trimBlankLines(lines: string[]): string[] {
  const hasText = (line: string) => line.trim() !== '';
  return lines.slice(Math.max(0, lines.findIndex(hasText)), lines.findLastIndex(hasText) + 1);
}

function hasSignOffBefore(lines: string[], end: number): boolean {
  return lines.slice(0, end).some((line) => /^signed-off-by:/i.test(line));
}

/** Finds the header of a patch that was pasted without its "From <commit>" line, or returns -1. */
function pastedHeaderStart(lines: string[]): number {
  let start = lines.findIndex((line) => PATCH_SUBJECT.test(line));
  if (start < 0) return -1;
  while (IN_BODY_FIELD.test(lines[start - 1] ?? '')) start--;
  // A header after a sign-off is only cited: the real commit message came before it.
  return hasSignOffBefore(lines, start) ? -1 : start;
}

/** Finds pasted `git show` output, or returns -1. Unindented text after it means that it is only cited. */
function shownCommitStart(lines: string[]): number {
  const start = lines.findLastIndex(
    (line, at) => COMMIT_LINE.test(line) && lines[at + 1]?.startsWith('Author: '),
  );
  const message = start < 0 ? -1 : lines.indexOf('', start);
  if (message < 0 || hasSignOffBefore(lines, start)) return -1;
  return lines.slice(message).every((line) => /^(?:\s|$)/.test(line) || isThreeDashes(line)) ? start : -1;
}

/** People paste the output of `git format-patch` or `git show` under a greeting, with no scissors. */
function patchStart(lines: string[]): number {
  const dashes = lines.findIndex(isThreeDashes);
  const cut = lines.findLastIndex(
    (line, at) => isScissors(line) && (dashes < 0 || at < dashes || startsHeader(lines, at + 1)),
  );
  if (cut >= 0) return cut + 1;
  const whole = lines.findIndex((line, at) => COMMIT_LINE.test(line) && lines[at + 1]?.startsWith('From: '));
  return whole >= 0 ? whole : Math.max(0, pastedHeaderStart(lines), shownCommitStart(lines));
}

function startsHeader(lines: string[], at: number): boolean {
  return lines.slice(at, at + HEADER_LOOKAHEAD_LINES).some((line) => /^(?:From|Subject): /.test(line));
}

function isThreeDashes(line: string): boolean {
  return line.startsWith('---') && line.trimEnd() === '---';
}

/** Whether the lines start with the header of a whole mail or commit, and not with git's in-body fields. */
function startsPastedHeader(lines: string[]): boolean {
  const end = lines.findIndex((line) => !IN_BODY_FIELD.test(line) && !/^[ \t]+\S/.test(line));
  const header = lines.slice(0, end < 0 ? undefined : end);
  const has = (field: RegExp) => header.some((line) => field.test(line));
  return (
    COMMIT_LINE.test(lines[0] ?? '') ||
    (has(/^subject:/i) && has(/^(?:to|message-id|mime-version|content-type):/i))
  );
}

function takeInBodyHeader(
  lines: string[],
  isPasted: boolean,
): { fields: Map<string, string>; rest: string[] } {
  const fields = new Map<string, string>();
  const fieldPattern = isPasted || startsPastedHeader(lines) ? IN_BODY_FIELD : GIT_FIELD;
  let at = COMMIT_LINE.test(lines[0] ?? '') ? 1 : 0;
  for (;;) {
    if (TITLE_LINE.test(lines[at] ?? '') && !fields.has('subject')) {
      fields.set('subject', lines[at++] ?? '');
      while (lines[at] === '') at++;
    }
    const field = fieldPattern.exec(lines[at] ?? '');
    const name = field?.[1]?.toLowerCase() ?? '';
    if (!field || (fieldPattern === GIT_FIELD && fields.has(name))) break;
    let value = field[2] ?? '';
    for (at++; /^[ \t]+\S/.test(lines[at] ?? ''); at++) value += lines[at];
    fields.set(name, value);
  }
  for (let field; (field = MERCURIAL_FIELD.exec(lines[at] ?? '')); at++) {
    if (field[1]) fields.set('from', field[1]);
    // Mercurial counts its zone in seconds behind UTC.
    const zone = Math.round(-Number(field[3]) / 60);
    if (field[2]) fields.set('date', formatMailDate({ date: new Date(Number(field[2]) * 1000), zone }));
  }
  const isHeader =
    ['from', 'author', 'subject'].some((name) => fields.has(name)) ||
    (fields.size === 1 && fields.has('date'));
  // Mew cites the header of the mail that it answers, and then quotes that mail.
  const isCited =
    fields.has('date') &&
    !COMMIT_LINE.test(lines[0] ?? '') &&
    lines[at] === '' &&
    /^>(?!From )/.test(lines[at + 1] ?? '');
  if (!isHeader || isCited) return { fields: new Map(), rest: lines };
  // `git show` indents the message.
  const rest = lines.slice(at).map((line) => (fields.has('author') ? line.replace(/^ {4}/, '') : line));
  // `git show` has no Subject field, and gives the title as the message's first paragraph.
  const [, title, after] = lines.slice(at, at + 3);
  if (fields.has('author') && !fields.has('subject') && /^ {4}\S/.test(title ?? '') && !after?.trim()) {
    fields.set('subject', title ?? '');
    return { fields, rest: rest.slice(2) };
  }
  return { fields, rest };
}

/** git writes an in-body name unquoted, so "(Company)" is part of the name and not a comment. */
function parseAuthor(value: string): Person {
  const isUnquoted = value.trimEnd().endsWith('>') && !value.includes('"');
  return isUnquoted ? parseTypedPerson(decodeHeaderText(value)) : parseMailbox(value);
}

export function parsePreamble(lines: string[]): Preamble {
  const start = patchStart(lines);
  const isUnderGreeting = !isScissors(lines[start - 1] ?? '') && lines.slice(0, start).some(Boolean);
  const { fields, rest } = takeInBodyHeader(trimBlankLines(lines.slice(start)), isUnderGreeting);
  const dashes = rest.findIndex(isThreeDashes);
  // Without a `---` line, there can still be a diffstat between the message and the diff.
  const messageEnd =
    dashes >= 0 ? dashes : rest.findLastIndex((line) => line.trim() !== '' && !DIFFSTAT.test(line)) + 1;
  const author = fields.get('from') ?? fields.get('author');
  const date = fields.get('date');
  return {
    author: author ? parseAuthor(author) : null,
    subject: decodeHeaderText(fields.get('subject') ?? '') || null,
    date: date ? parseZonedDate(date) : null,
    message: trimBlankLines(rest.slice(0, messageEnd)),
    notes: trimBlankLines(rest.slice(dashes >= 0 ? dashes + 1 : messageEnd)),
  };
}
