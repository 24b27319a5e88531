import { isAttachment, PAGE_TEXT_FIELD, readMail, type Mail } from '../mail/mail.ts';
import { readPatch, type Patch } from './patch.ts';
import { parsePullRequest, type PullRequest } from './pull-request.ts';
import { isQuoted, unmarkedQuoteStart } from './quotes.ts';
import { proseLines, readSection, type Section } from './section.ts';
import { parseSubject, type Subject } from './subject.ts';
import { isSignOff, parseTrailers, type Trailer } from './trailers.ts';

export const KINDS = ['patch', 'cover', 'pull', 'reply', 'other'] as const;
export type Kind = (typeof KINDS)[number];

/** All that one mail says by itself. */
export interface Analysis {
  mail: Mail;
  subject: Subject;
  kind: Kind;
  sections: Section[];
  trailers: Trailer[];
  /** Null for a diff that a reply only suggests, or that a cover shows for comparison. */
  patch: Patch | null;
  pull: PullRequest | null;
}

/** Reviewers indent a tag by a space or a tab; `git log` indents by four. */
const MAX_REVIEW_INDENT = 3;

/** What the sender wrote in the body, without diffs and quotes. */
function ownLines(sections: Section[]): string[] {
  return sections
    .filter(({ part }, at) => at === 0 || !isAttachment(part))
    .map(proseLines)
    .flatMap((lines) => lines.slice(0, unmarkedQuoteStart(lines)))
    .filter((line) => !isQuoted(line));
}

/** Web archives drop "Re:", so there a mail that has a parent and quotes it is a reply. */
function answersAnother(mail: Mail, subject: Subject, sections: Section[]): boolean {
  if (subject.isReply) return true;
  if (!mail.fromWebArchive || mail.references.length === 0) return false;
  const lines = sections[0]?.lines ?? [];
  return (
    lines.some((line) => isQuoted(line) && !line.startsWith('>From ')) ||
    unmarkedQuoteStart(lines) < lines.length
  );
}

/** The diff of a reply is a patch when it is signed off, and not just in a copy of the parent. */
function isOwnPatch(patch: Patch, sections: Section[]): boolean {
  const isInQuote = ({ lines, files }: Section) => (files[0]?.start ?? Infinity) >= unmarkedQuoteStart(lines);
  return patch.trailers.some(isSignOff) && !sections.every(isInQuote);
}

function classify(mail: Mail, subject: Subject, patch: Patch | null, pull: PullRequest | null): Kind {
  if (subject.index === 0 && (subject.total !== 0 || !patch)) return 'cover';
  if (pull && (subject.isPull || !patch || !subject.isTagged)) return 'pull';
  if (patch) return 'patch';
  if (subject.isPull) return 'pull';
  return mail.references.length > 0 && subject.index === null ? 'reply' : 'other';
}

/** A page saved with no subject line has only its first line to go by. */
function subjectOf(mail: Mail, sections: Section[]): Subject {
  const isBarePage = mail.subject === null && !!mail.header.value(PAGE_TEXT_FIELD);
  const firstLine = isBarePage && sections[0]?.files[0]?.start !== 0 ? sections[0]?.lines[0] : undefined;
  return parseSubject(mail.subject ?? firstLine ?? '');
}

export async function analyse(raw: Buffer): Promise<Analysis> {
  const mail = await readMail(raw);
  const sections = mail.texts.map((text) => readSection(text, mail.fromWebArchive));
  const subject = subjectOf(mail, sections);
  const isReply = answersAnother(mail, subject, sections);
  const proposed = readPatch(mail, { ...subject, isReply }, sections);
  const own = ownLines(sections);
  const pull = isReply ? null : parsePullRequest(own.join('\n'));

  let kind = classify(mail, subject, proposed, pull);
  if (isReply) kind = proposed && isOwnPatch(proposed, sections) ? 'patch' : 'reply';
  // Pipermail leaves a reply's subject the same as its parent's, position and all.
  else if (
    kind === 'other' &&
    mail.fromWebArchive &&
    mail.references.length > 0 &&
    mail.scrubbed.length === 0
  )
    kind = 'reply';

  const patch = kind === 'patch' || kind === 'pull' ? proposed : null;
  const trailers = patch?.trailers ?? parseTrailers(own, MAX_REVIEW_INDENT);
  return {
    mail,
    subject: { ...(patch?.subject ?? subject), isReply },
    kind,
    sections,
    trailers,
    patch,
    pull,
  };
}
