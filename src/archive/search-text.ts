import { decodeHeaderText } from '../mail/header.ts';
import { readListIds } from '../mail/list-identity.ts';
import { formatPerson } from '../mail/person.ts';
import type { Analysis } from '../patch/analyse.ts';
import { isQuoted } from '../patch/quotes.ts';
import { proseLines } from '../patch/section.ts';
import { TEXT_FIELDS, type SearchText, type TextField } from '../query/tree.ts';
import { foldAccents, markFolders } from '../query/words.ts';

/** The lines of a mail, sorted into the fields that a query can name. */
function searchLines({ mail, subject, sections, trailers }: Analysis): Record<TextField, string[]> {
  const lines: Record<TextField, string[]> = {
    subject: [mail.subject ?? subject.title],
    sender: [formatPerson(mail.from)],
    recipients: mail.header.values('to').map(decodeHeaderText),
    copied: mail.header.values('cc').map(decodeHeaderText),
    mid: [mail.messageId],
    listid: readListIds(mail.header),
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
  for (const section of sections)
    for (const line of proseLines(section)) (isQuoted(line) ? lines.quoted : lines.body).push(line);
  // Whoever searches for a signer types the address with its @.
  if (mail.fromWebArchive) for (const { email } of trailers) lines.body.push(email ?? '');

  for (const file of sections.flatMap(({ files }) => files)) {
    const paths = file.oldPath === null ? [file.path] : [file.oldPath, file.path];
    lines.file.push(...paths.map(markFolders));
    lines.body.push(...paths);
    lines.oldblob.push(file.oldBlob ?? '');
    lines.newblob.push(file.newBlob ?? '');
    for (const hunk of file.hunks) {
      lines.func.push(hunk.heading);
      for (const line of hunk.lines) {
        if (line[0] === ' ') lines.context.push(line);
        else if (line[0] === '+') lines.added.push(line);
        else if (line[0] === '-') lines.removed.push(line);
      }
    }
  }
  return lines;
}

export function searchText(analysis: Analysis): SearchText {
  const lines = searchLines(analysis);
  return TEXT_FIELDS.map((field) => foldAccents(lines[field].join('\n')));
}
