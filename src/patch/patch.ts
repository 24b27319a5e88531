import { isAttachment, type Mail } from '../mail/mail.ts';
import type { Person } from '../mail/person.ts';
import { parsePreamble, type Preamble } from './commit-message.ts';
import { DAMAGE_KINDS, type Damage, type FileDiff } from './diff/model.ts';
import { patchId } from './diff/patch-id.ts';
import { asLatin1, isSentAsUtf8, type Section } from './section.ts';
import { parseSubject, type Subject } from './subject.ts';
import { isSignOff, parseTrailers, type Trailer } from './trailers.ts';

/** The commit that a mail proposes. */
export interface Patch {
  subject: Subject;
  author: Person;
  date: Date | null;
  /** The time zone of `date`, in minutes ahead of UTC. */
  zone: number;
  message: string[];
  notes: string[];
  trailers: Trailer[];
  files: FileDiff[];
  damage: Damage[];
  patchId: string | null;
}

/** `git log` indents a commit message by four spaces. */
const GIT_LOG_INDENT = 4;

/** Reads the text before a diff. A bare diff inside an attached mail takes it from that mail's body. */
export function preambleOf(section: Section, sections: Section[]): Preamble {
  const own = parsePreamble(section.lines.slice(0, section.files[0]?.start));
  const { enclosure } = section.part;
  const body = enclosure && sections[sections.indexOf(section) - 1];
  const isBody = body && body.part.enclosure === enclosure && body.files.length === 0;
  return isBody && own.subject === null ? parsePreamble(body.lines) : own;
}

/** An attached `git format-patch` file has its own message. A bare diff takes its message from the body. */
function preamblesOf(sections: Section[]): Preamble[] {
  const firstDiff = sections.findIndex(({ files }) => files.length > 0);
  const [first = parsePreamble([]), ...others] = sections
    .filter(({ files }) => files.length > 0)
    .map((section) => preambleOf(section, sections));
  const body = sections.filter(({ part }, at) => at < firstDiff && !isAttachment(part));
  if (body.length === 0 || (first.subject !== null && first.message.length > 0)) return [first, ...others];

  const withoutSignature = (lines: string[]) =>
    lines.slice(0, lines.includes('-- ') ? lines.indexOf('-- ') : undefined);
  const fromBody = parsePreamble(body.flatMap(({ lines }) => withoutSignature(lines)));
  const merged = {
    author: first.author ?? fromBody.author,
    subject: first.subject ?? fromBody.subject,
    date: first.date ?? fromBody.date,
    message: [...fromBody.message, ...(first.message.length > 0 ? ['', ...first.message] : [])],
    notes: [...fromBody.notes, ...first.notes],
  };
  return [merged, ...others];
}

/** In mail that was not sent by git, the message and sign-off can also come after the first `---`. */
function trailersOf({ message, notes }: Preamble, followsGitLayout: boolean): Trailer[] {
  const trailers = parseTrailers(message);
  if (followsGitLayout || trailers.some(isSignOff)) return trailers;
  const anywhere = parseTrailers([...message, ...notes], GIT_LOG_INDENT);
  return anywhere.some(isSignOff) ? anywhere : trailers;
}

/** Some people sign under the diff, as they would a letter. */
function trailersUnderDiff(sections: Section[]): Trailer[] {
  const trailers = sections.flatMap(({ lines, files }) => parseTrailers(lines.slice(files.at(-1)?.end)));
  return trailers.some(isSignOff) ? trailers : [];
}

/** An in-body Subject names the patch, but the mail's own tags still place it in its series. */
function subjectOf(mailSubject: Subject, inBody: string | null): Subject {
  if (inBody === null) return mailSubject;
  const own = parseSubject(inBody);
  const keepsTags = !mailSubject.isReply && (mailSubject.isTagged || mailSubject.index !== null);
  // A reply that sends the same patch again takes that patch's place.
  const isResent = own.title === mailSubject.title && own.index === null && own.version === null;
  return keepsTags || (isResent && mailSubject.isTagged) ? { ...mailSubject, title: own.title } : own;
}

/** The version in a name such as `v2-0001-Fix.patch`. */
export function versionInName({ part }: Section): number | null {
  return Number(/^v(\d{1,3})[-_]/.exec(part.name ?? '')?.[1]) || null;
}

/** Builds the patch from a mail's sections, or returns null if they have no diff. */
export function readPatch(mail: Mail, mailSubject: Subject, sections: Section[]): Patch | null {
  const withDiffs = sections.filter(({ files }) => files.length > 0);
  const preambles = withDiffs.length > 0 ? preamblesOf(sections) : [];
  const [preamble] = preambles;
  if (!preamble) return null;

  const files = withDiffs.flatMap((section) => section.files);
  const damage = DAMAGE_KINDS.filter((kind) => files.some((file) => file.damage.includes(kind)));
  const followsGitLayout = mail.header.value('x-mailer').startsWith('git-send-email');
  const trailers = preambles.flatMap((each) => trailersOf(each, followsGitLayout));
  if (!followsGitLayout && !mailSubject.isReply && !trailers.some(isSignOff))
    for (const trailer of trailersUnderDiff(withDiffs)) trailers.push(trailer);
  const id = withDiffs.every(isSentAsUtf8)
    ? patchId(files)
    : patchId(
        withDiffs.flatMap((section) => asLatin1(section).files),
        'latin1',
      );
  const subject = subjectOf(mailSubject, preamble.subject);
  const named = withDiffs[0] && versionInName(withDiffs[0]);
  // The version in a reply's subject is that of the patch above it.
  const isRenumbered =
    named && named > (subject.version ?? 0) && (subject.version === null || subject.isReply);
  return {
    subject: isRenumbered ? { ...subject, version: named } : subject,
    author: preamble.author ?? mail.from,
    date: preamble.date?.date ?? mail.date,
    zone: preamble.date?.zone ?? mail.zone,
    message: preamble.message,
    notes: preamble.notes,
    // The body and each attachment tend to repeat one sign-off.
    trailers:
      sections.length > 1
        ? [...new Map(trailers.map((trailer) => [`${trailer.key}:${trailer.value}`, trailer])).values()]
        : trailers,
    files,
    damage,
    patchId: damage.includes('truncated') ? null : id,
  };
}
