import { isFutureDate } from '../mail/date.ts';
import { isSamePerson, parseMailboxes, type Person } from '../mail/person.ts';
import { warningsOf, type Warning } from '../mail/warning.ts';
import type { Analysis, Kind } from './analyse.ts';
import { variantWarnings } from './attached.ts';
import type { Damage, FileDiff } from './diff/model.ts';
import type { Patch } from './patch.ts';
import type { PullRequest } from './pull-request.ts';
import { diffText } from './section.ts';
import type { Subject } from './subject.ts';
import { isSignOff, type Trailer } from './trailers.ts';

type SubjectFields = Pick<Subject, 'title' | 'version' | 'index' | 'total' | 'prefixes'>;

export interface PatchRecord extends SubjectFields {
  author: Person;
  authorDate: string | null;
  message: string;
  notes: string;
  signedOffByAuthor: boolean;
  diff: string;
  patchId: string | null;
  damage: Damage[];
  files: Pick<FileDiff, 'path' | 'oldPath' | 'added' | 'removed' | 'change' | 'binary'>[];
}

export interface AttachmentRecord {
  name: string | null;
  type: string | null;
  size: number | null;
  /** Where a web archive kept an attachment that it scrubbed from the mail. */
  url: string | null;
  scrubbed: boolean;
}

/** The public form of an analysis, as `parse` prints it. */
export interface MailRecord {
  messageId: string;
  subject: string | null;
  from: Person;
  to: Person[];
  cc: Person[];
  date: string | null;
  inReplyTo: string | null;
  kind: Kind;
  trailers: Trailer[];
  patch: PatchRecord | null;
  cover: SubjectFields | null;
  pull: PullRequest | null;
  attachments: AttachmentRecord[];
  warnings: Warning[];
}

function subjectFields({ title, version, index, total, prefixes }: Subject): SubjectFields {
  return { title, version, index, total, prefixes };
}

/** If the author is unknown, as on some saved web pages, any sign-off counts. */
export function isSignedOffByAuthor({ author, trailers }: Patch): boolean {
  const isUnknown = author.name === null && author.email === null;
  return trailers.some((trailer) => isSignOff(trailer) && (isUnknown || isSamePerson(trailer, author)));
}

function patchRecord(patch: Patch, { sections }: Analysis): PatchRecord {
  return {
    ...subjectFields(patch.subject),
    author: patch.author,
    authorDate: patch.date?.toISOString() ?? null,
    message: patch.message.join('\n'),
    notes: patch.notes.join('\n'),
    signedOffByAuthor: isSignedOffByAuthor(patch),
    diff: sections.map(diffText).join(''),
    patchId: patch.patchId,
    damage: patch.damage,
    files: patch.files.map(({ path, oldPath, added, removed, change, binary }) => {
      return { path, oldPath, added, removed, change, binary };
    }),
  };
}

const FUTURE_DATE: Warning = {
  code: 'future-date',
  message: 'the mail is dated later than it arrived, so it is not sorted by that date',
};

/** `received` is a time by which the mail had arrived. */
export function toRecord(analysis: Analysis, received: number): MailRecord {
  const { mail, kind, patch } = analysis;
  return {
    messageId: mail.messageId,
    subject: mail.subject,
    from: mail.from,
    to: parseMailboxes(mail.header.values('to')),
    cc: parseMailboxes(mail.header.values('cc')),
    date: mail.date?.toISOString() ?? null,
    inReplyTo: mail.references.at(-1) ?? null,
    kind,
    trailers: analysis.trailers,
    patch: patch && patchRecord(patch, analysis),
    cover: kind === 'cover' ? subjectFields(analysis.subject) : null,
    pull: analysis.pull,
    attachments: [
      ...mail.attachments.map(({ name, type, bytes }) => ({
        name,
        type,
        size: bytes.length,
        url: null,
        scrubbed: false,
      })),
      ...mail.scrubbed.map((attachment) => ({ ...attachment, scrubbed: true })),
    ],
    warnings: [
      ...warningsOf(mail),
      ...variantWarnings(analysis.sections),
      ...(isFutureDate(mail.date, received) ? [FUTURE_DATE] : []),
    ],
  };
}
