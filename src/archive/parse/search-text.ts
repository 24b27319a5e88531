import { decodeHeaderText } from '../../mail/header.ts';
import { readListIds } from '../../mail/list-identity.ts';
import { formatPerson } from '../../mail/person.ts';
import type { Analysis } from '../../patch/analyse.ts';
import type { FileDiff } from '../../patch/diff/model.ts';
import { isQuoted } from '../../patch/quotes.ts';
import { proseLines } from '../../patch/section.ts';
import { TEXT_FIELDS, type SearchText, type TextField } from '../../query/tree.ts';
import { foldAccents, markFolders, markPrefix, markTop } from '../../query/words.ts';

type FieldLines = Record<TextField, string[]>;

function addProse({ quoted, body }: FieldLines, prose: string[]): void {
  for (const line of prose) (isQuoted(line) ? quoted : body).push(line);
}

function addChanges({ context, added, removed }: FieldLines, changes: string[]): void {
  for (const line of changes) {
    if (line[0] === ' ') context.push(line);
    else if (line[0] === '+') added.push(line);
    else if (line[0] === '-') removed.push(line);
  }
}

function addFile(lines: FieldLines, file: FileDiff): void {
  for (const path of file.oldPath === null ? [file.path] : [file.oldPath, file.path]) {
    lines.file.push(markFolders(markTop(path)));
    lines.body.push(path);
  }
  lines.oldblob.push(file.oldBlob ?? '');
  lines.newblob.push(file.newBlob ?? '');
  for (const hunk of file.hunks) {
    lines.func.push(hunk.heading);
    addChanges(lines, hunk.lines);
  }
}

/** The lines of a mail, sorted into the fields that a query can name. */
function searchLines({ mail, subject, sections, trailers }: Analysis): FieldLines {
  const lines: FieldLines = {
    subject: [mail.subject ?? subject.title],
    sender: [formatPerson(mail.from)],
    recipients: mail.header.values('to').map(decodeHeaderText),
    copied: mail.header.values('cc').map(decodeHeaderText),
    mid: [mail.messageId],
    listid: [...readListIds(mail.header), ...subject.prefixes.map(markPrefix)],
    attachment: [...mail.attachments, ...mail.scrubbed].map(({ name }) => name ?? ''),
    fixes: trailers.filter(({ key }) => key === 'Fixes').map(({ value }) => value),
    body: [],
    quoted: [],
    file: [],
    added: [],
    removed: [],
    context: [],
    func: [],
    oldblob: [],
    newblob: [],
  };
  for (const section of sections) addProse(lines, proseLines(section));
  // Whoever searches for a signer types the address with its @.
  if (mail.fromWebArchive) for (const { email } of trailers) lines.body.push(email ?? '');
  for (const { files } of sections) for (const file of files) addFile(lines, file);
  return lines;
}

export function searchText(analysis: Analysis): SearchText {
  const lines = searchLines(analysis);
  return TEXT_FIELDS.map((field) => foldAccents(lines[field].join('\n')));
}
