import { isBounce } from '../mail/bounce.ts';
import { PAGE_TEXT_FIELD } from '../mail/header.ts';
import { readMail, type Mail } from '../mail/mail.ts';
import { repeatsNotification } from '../mail/notification.ts';
import { isSamePerson } from '../mail/person.ts';
import { arrangeAttached } from './attached.ts';
import { countCommits } from './commit-groups.ts';
import { withoutIndent } from './indented-diff.ts';
import { offerOf, type Offer } from './offer.ts';
import { readPatch, type Patch } from './patch.ts';
import { parsePullRequest, type PullRequest } from './pull-request.ts';
import { isQuoted, unmarkedQuoteStart } from './quotes.ts';
import { MAX_REVIEW_INDENT, ownLines } from './review-trailers.ts';
import { proseLines, readSection, withoutRepeatedDiff, type Section } from './section.ts';
import { isFromDebbugs, parseSubject, type Subject } from './subject.ts';
import { isSignOff, parseTrailers, type Trailer } from './trailers.ts';

export const KINDS = ['patch', 'cover', 'pull', 'reply', 'other'] as const;
export type Kind = (typeof KINDS)[number];

/** Everything that can be learned from one mail, without looking at other mail. */
export interface Analysis {
  /** Whether the mail is one that patchtrail sent, or is made from one. */
  isNotification?: boolean;
  mail: Mail;
  subject: Subject;
  kind: Kind;
  sections: Section[];
  trailers: Trailer[];
  /** A diff that a reply only suggests, or that a cover shows for comparison, leaves this null. */
  patch: Patch | null;
  pull: PullRequest | null;
  /** Present if the patch has several commits. */
  commits?: number;
  /** Present if the patch is in a reply that presents it as a new version. */
  isNewVersion?: true;
}

const GIT_LOG_COMMIT_LINE = /^commit [0-9a-f]{40}(?: \(|$)/;
const DIFFSTAT_TOTAL = /^ \d+ files? changed, /;

function hasQuotedText(sections: Section[]): boolean {
  const lines = sections[0] ? proseLines(sections[0]) : [];
  return (
    lines.some((line) => isQuoted(line) && !line.startsWith('>From ')) ||
    unmarkedQuoteStart(lines) < lines.length
  );
}

function isWrittenByGit({ header, texts }: Mail): boolean {
  return (
    header.value('x-mailer').startsWith('git-send-email') ||
    !!texts[0]?.lines.some((line) => DIFFSTAT_TOTAL.test(line))
  );
}

function mayHaveLostRe(mail: Mail): boolean {
  return mail.fromWebArchive || (isFromDebbugs(mail.subject ?? '') && !isWrittenByGit(mail));
}

/** Web archives and debbugs drop "Re:", so there a mail that has a parent and quotes it is a reply. */
function isReplyMail(mail: Mail, subject: Subject, sections: Section[]): boolean {
  return subject.isReply || (mail.references.length > 0 && mayHaveLostRe(mail) && hasQuotedText(sections));
}

/**
 * A diff in a reply counts as a patch if it is signed off or offered as one. It does not count if it is part of
 * the quoted parent, or is another person's commit that was pasted from `git show` for discussion.
 */
function isOwnPatch(mail: Mail, patch: Patch, sections: Section[], offer: Offer | null): boolean {
  const isInQuote = ({ lines, files }: Section) => (files[0]?.start ?? Infinity) >= unmarkedQuoteStart(lines);
  const isPasted = sections.some(({ lines }) => lines.some((line) => GIT_LOG_COMMIT_LINE.test(line)));
  const signers = patch.trailers.filter(isSignOff);
  const submitters = offer ? [...signers, patch.author] : signers;
  return submitters.some((each) => !isPasted || isSamePerson(each, mail.from)) && !sections.every(isInQuote);
}

function hadAttachments({ scrubbed, attachments }: Mail): boolean {
  return scrubbed.length > 0 || attachments.some(({ isRestored }) => isRestored);
}

/** Detects a reply without "Re:". It keeps its parent's "2/5", and would otherwise join the series. */
function isUnmarkedReply(mail: Mail, subject: Subject, sections: Section[]): boolean {
  if (mail.references.length === 0) return false;
  return subject.index === null || (mayHaveLostRe(mail) ? !hadAttachments(mail) : hasQuotedText(sections));
}

function kindByContent(subject: Subject, patch: Patch | null, pull: PullRequest | null): Kind | null {
  // "[PATCH 0/0]" on a diff is a miscount, not a cover.
  if (subject.index === 0 && (subject.total !== null || !patch)) return 'cover';
  if (pull && (subject.isPull || !patch || (!subject.isTagged && subject.index === null))) return 'pull';
  if (patch) return 'patch';
  return subject.isPull ? 'pull' : null;
}

/** A saved web page without a subject uses its first line as the subject. */
function subjectOf(mail: Mail, sections: Section[]): Subject {
  const isPageWithoutSubject = mail.subject === null && !!mail.header.value(PAGE_TEXT_FIELD);
  const firstLine =
    isPageWithoutSubject && sections[0]?.files[0]?.start !== 0 ? sections[0]?.lines[0] : undefined;
  return parseSubject(mail.subject ?? firstLine ?? '');
}

/** An indented diff is usually only cited. It counts if the mail has no other, and presents itself as a patch. */
export function readSections(mail: Mail): Section[] {
  const sections = mail.texts.map((text) => readSection(text, mail.fromWebArchive));
  if (sections.some(({ files }) => files.length > 0)) return arrangeAttached(withoutRepeatedDiff(sections));
  const { isReply, isTagged, isPull, index } = parseSubject(mail.subject ?? '');
  const isSigned = () =>
    sections.some(({ lines }) => lines.some((line) => line.startsWith('Signed-off-by:')));
  if (index === 0 || isPull || !((isTagged && !isReply) || isSigned())) return sections;
  return sections.map((section) => {
    const text = withoutIndent(section);
    const outdented = text && readSection(text, mail.fromWebArchive);
    return outdented?.files.some(({ damage }) => damage.every((kind) => kind === 'obfuscated'))
      ? outdented
      : section;
  });
}

/** Parses a raw mail, decides its kind, and reads its patch, pull request and trailers. */
export async function analyse(raw: Buffer): Promise<Analysis> {
  const mail = await readMail(raw);
  return analyseSections(mail, readSections(mail));
}

export function analyseSections(mail: Mail, sections: Section[]): Analysis {
  const { count, isWholeSeries } = countCommits(sections);
  // The numbers of a series that is all in this mail promise no further mail.
  const unnumbered = (subject: Subject) =>
    isWholeSeries ? { ...subject, index: null, total: null } : subject;
  const subject = unnumbered(subjectOf(mail, sections));
  // A notification cites a patch's subject, but never has a diff.
  const isNotification = sections.every(({ files }) => files.length === 0) && repeatsNotification(mail);
  if (mail.isDigest || isNotification || isBounce(mail))
    return { mail, subject, kind: 'other', sections, trailers: [], patch: null, pull: null, isNotification };
  const isReply = isReplyMail(mail, subject, sections);
  const read = readPatch(mail, { ...subject, isReply }, sections);
  const proposed = read && isWholeSeries ? { ...read, subject: unnumbered(read.subject) } : read;
  const mayAnswer = isReply || (mail.references.length > 0 && mayHaveLostRe(mail));
  const offer = mayAnswer && proposed ? offerOf(sections, subject) : null;
  const own = ownLines(sections, mail.from);
  const pull = isReply ? null : parsePullRequest(own.join('\n'));

  let kind: Kind;
  if (isReply) kind = proposed && isOwnPatch(mail, proposed, sections, offer) ? 'patch' : 'reply';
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
    ...(patch && count > 1 && { commits: count }),
    ...(patch && offer === 'version' && { isNewVersion: true }),
  };
}
