import { parseMailDate } from '../mail/date.ts';
import { decodeHeaderText } from '../mail/header.ts';
import { parseMailbox, parseTypedPerson, type Person } from '../mail/person.ts';

/** What stands before a diff, divided as `git am --scissors` divides it. */
export interface Preamble {
  author: Person | null;
  subject: string | null;
  date: Date | null;
  message: string[];
  /** What follows the `---` line: remarks for reviewers and the diffstat. */
  notes: string[];
}

const IN_BODY_FIELD =
  /^(from|author|subject|date|message-id|in-reply-to|references|to|cc|mime-version|content-[a-z-]+|x-[a-z-]+): *(.*)/i;
const COMMIT_LINE = /^(?:>?From [0-9a-f]{40}\b|commit [0-9a-f]{40}\b|commit [0-9a-f]{7,39}$)/;
const PATCH_SUBJECT = /^Subject: \[[^\]]{0,40}PATCH/;
const MERCURIAL_FIELD =
  /^# (?:HG changeset patch|User (.*)|Date (\d+) -?\d+|Node ID|Parent|Branch|EXP-Topic| {4})/;
const DIFFSTAT = /^ ?\S.{0,300}\| +(?:\d+ ?[+-]*|Bin\b.*)$|^ ?\d+ files? changed/;

function isScissors(line: string): boolean {
  if (line.length > 120 || !/>8|8<|>%|%</.test(line) || line.startsWith('> ')) return false;
  const perforation = line.match(/-|>8|8<|>%|%</g)?.join('').length ?? 0;
  return perforation >= 4 && perforation * 3 > line.trim().length && line.includes('-');
}

function trimBlankLines(lines: string[]): string[] {
  const isWritten = (line: string) => line.trim() !== '';
  return lines.slice(Math.max(0, lines.findIndex(isWritten)), lines.findLastIndex(isWritten) + 1);
}

/** Where the header of a patch starts that was pasted without its first line, or -1. */
function pastedHeaderStart(lines: string[]): number {
  let start = lines.findIndex((line) => PATCH_SUBJECT.test(line));
  if (start < 0) return -1;
  while (IN_BODY_FIELD.test(lines[start - 1] ?? '')) start--;
  // Above a sign-off stands a message, which only cites the other mail.
  return lines.slice(0, start).some((line) => /^signed-off-by:/i.test(line)) ? -1 : start;
}

/** Where the output of `git show` starts, or -1. A message that cites a commit goes on unindented. */
function shownCommitStart(lines: string[]): number {
  const start = lines.findLastIndex(
    (line, at) => COMMIT_LINE.test(line) && lines[at + 1]?.startsWith('Author: '),
  );
  const message = start < 0 ? -1 : lines.indexOf('', start);
  if (message < 0 || lines.slice(0, start).some((line) => /^signed-off-by:/i.test(line))) return -1;
  return lines.slice(message).every((line) => /^(?:\s|$)/.test(line) || isRule(line)) ? start : -1;
}

/** People paste the output of `git format-patch` or `git show` under a greeting, with no scissors. */
function patchStart(lines: string[]): number {
  const rule = lines.findIndex(isRule);
  const cut = lines.findLastIndex(
    (line, at) => isScissors(line) && (rule < 0 || at < rule || opensHeader(lines, at + 1)),
  );
  if (cut >= 0) return cut + 1;
  const whole = lines.findIndex((line, at) => COMMIT_LINE.test(line) && lines[at + 1]?.startsWith('From: '));
  return whole >= 0 ? whole : Math.max(0, pastedHeaderStart(lines), shownCommitStart(lines));
}

function opensHeader(lines: string[], at: number): boolean {
  return lines.slice(at, at + 3).some((line) => /^(?:From|Subject): /.test(line));
}

function isRule(line: string): boolean {
  return line.startsWith('---') && line.trimEnd() === '---';
}

function takeInBodyHeader(lines: string[]): { fields: Map<string, string>; rest: string[] } {
  const fields = new Map<string, string>();
  let at = COMMIT_LINE.test(lines[0] ?? '') ? 1 : 0;
  for (let field; (field = IN_BODY_FIELD.exec(lines[at] ?? ''));) {
    let value = field[2] ?? '';
    for (at++; /^[ \t]+\S/.test(lines[at] ?? ''); at++) value += lines[at];
    fields.set(field[1]?.toLowerCase() ?? '', value);
  }
  for (let field; (field = MERCURIAL_FIELD.exec(lines[at] ?? '')); at++) {
    if (field[1]) fields.set('from', field[1]);
    if (field[2]) fields.set('date', new Date(Number(field[2]) * 1000).toUTCString());
  }
  const isHeader =
    ['from', 'author', 'subject'].some((name) => fields.has(name)) ||
    (fields.size === 1 && fields.has('date'));
  if (!isHeader) return { fields: new Map(), rest: lines };
  // `git show` indents the message.
  const rest = lines.slice(at).map((line) => (fields.has('author') ? line.replace(/^ {4}/, '') : line));
  // It gives the title as the message's first paragraph.
  const [, title, after] = lines.slice(at, at + 3);
  if (fields.has('author') && !fields.has('subject') && /^ {4}\S/.test(title ?? '') && !after?.trim()) {
    fields.set('subject', title ?? '');
    return { fields, rest: rest.slice(2) };
  }
  return { fields, rest };
}

/** git writes an in-body name unquoted, so "(Company)" is part of it and no comment. */
function parseAuthor(value: string): Person {
  const isAsGitWrites = value.trimEnd().endsWith('>') && !value.includes('"');
  return isAsGitWrites ? parseTypedPerson(decodeHeaderText(value)) : parseMailbox(value);
}

export function parsePreamble(lines: string[]): Preamble {
  const { fields, rest } = takeInBodyHeader(trimBlankLines(lines.slice(patchStart(lines))));
  const rule = rest.findIndex(isRule);
  // With no rule, a diffstat can still stand between the message and the diff.
  const messageEnd =
    rule >= 0 ? rule : rest.findLastIndex((line) => line.trim() !== '' && !DIFFSTAT.test(line)) + 1;
  const author = fields.get('from') ?? fields.get('author');
  const date = fields.get('date');
  return {
    author: author ? parseAuthor(author) : null,
    subject: decodeHeaderText(fields.get('subject') ?? '') || null,
    date: date ? parseMailDate(date) : null,
    message: trimBlankLines(rest.slice(0, messageEnd)),
    notes: trimBlankLines(rest.slice(rule >= 0 ? rule + 1 : messageEnd)),
  };
}
