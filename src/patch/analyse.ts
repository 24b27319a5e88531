import { PAGE_TEXT_FIELD } from '../mail/header.ts';
import { isAttachment, readMail, type Mail } from '../mail/mail.ts';
import { isSamePerson } from '../mail/person.ts';
import { readPatch, type Patch } from './patch.ts';
import { parsePullRequest, type PullRequest } from './pull-request.ts';
import { isQuoted, unmarkedQuoteStart, withoutQuotes } from './quotes.ts';
import { joinLines, proseLines, readSection, withoutRepeatedDiff, type Section } from './section.ts';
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
const LOG_ENTRY = /^commit [0-9a-f]{40}(?: \(|$)/;

/** What the sender wrote in the body, without diffs and quotes. */
function ownLines(sections: Section[]): string[] {
  const inline = sections.filter(({ part }, at) => at === 0 || !isAttachment(part));
  return joinLines(inline.map((section) => withoutQuotes(proseLines(section))));
}

function quotesAnother(sections: Section[]): boolean {
  const lines = sections[0] ? proseLines(sections[0]) : [];
  return (
    lines.some((line) => isQuoted(line) && !line.startsWith('>From ')) ||
    unmarkedQuoteStart(lines) < lines.length
  );
}

/** Web archives drop "Re:", so there a mail that has a parent and quotes it is a reply. */
function answersAnother(mail: Mail, subject: Subject, sections: Section[]): boolean {
  return subject.isReply || (mail.fromWebArchive && mail.references.length > 0 && quotesAnother(sections));
}

/**
 * The diff of a reply is a patch when it is signed off, unless it stands in a copy of the parent
 * or is another person's commit, pasted from `git show` to be talked about.
 */
function isOwnPatch(mail: Mail, patch: Patch, sections: Section[]): boolean {
  const isInQuote = ({ lines, files }: Section) => (files[0]?.start ?? Infinity) >= unmarkedQuoteStart(lines);
  const isPasted = sections.some(({ lines }) => lines.some((line) => LOG_ENTRY.test(line)));
  const signers = patch.trailers.filter(isSignOff);
  return signers.some((signer) => !isPasted || isSamePerson(signer, mail.from)) && !sections.every(isInQuote);
}

/** A reply with no "Re:" keeps its parent's position, which alone would make it part of the series. */
function isUnmarkedReply(mail: Mail, subject: Subject, sections: Section[]): boolean {
  if (mail.references.length === 0) return false;
  return (
    subject.index === null || (mail.fromWebArchive ? mail.scrubbed.length === 0 : quotesAnother(sections))
  );
}

function kindByContent(subject: Subject, patch: Patch | null, pull: PullRequest | null): Kind | null {
  // "[PATCH 0/0]" on a diff is a miscount, not a cover.
  if (subject.index === 0 && (subject.total !== null || !patch)) return 'cover';
  if (pull && (subject.isPull || !patch || (!subject.isTagged && subject.index === null))) return 'pull';
  if (patch) return 'patch';
  return subject.isPull ? 'pull' : null;
}

/** A page saved with no subject line has only its first line to go by. */
function subjectOf(mail: Mail, sections: Section[]): Subject {
  const isBarePage = mail.subject === null && !!mail.header.value(PAGE_TEXT_FIELD);
  const firstLine = isBarePage && sections[0]?.files[0]?.start !== 0 ? sections[0]?.lines[0] : undefined;
  return parseSubject(mail.subject ?? firstLine ?? '');
}

export async function analyse(raw: Buffer): Promise<Analysis> {
  const mail = await readMail(raw);
  const sections = withoutRepeatedDiff(mail.texts.map((text) => readSection(text, mail.fromWebArchive)));
  const subject = subjectOf(mail, sections);
  const isReply = answersAnother(mail, subject, sections);
  const proposed = readPatch(mail, { ...subject, isReply }, sections);
  const own = ownLines(sections);
  const pull = isReply ? null : parsePullRequest(own.join('\n'));

  let kind: Kind;
  if (isReply) kind = proposed && isOwnPatch(mail, proposed, sections) ? 'patch' : 'reply';
  else
    kind =
      kindByContent(subject, proposed, pull) ??
      (isUnmarkedReply(mail, subject, sections) ? 'reply' : 'other');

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
