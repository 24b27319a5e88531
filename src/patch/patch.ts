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
  message: string[];
  notes: string[];
  trailers: Trailer[];
  files: FileDiff[];
  damage: Damage[];
  patchId: string | null;
}

/** An attached `git format-patch` file speaks for itself; a bare diff is described by the body. */
function preamblesOf(sections: Section[]): Preamble[] {
  const leadIn = ({ lines, files }: Section) => lines.slice(0, files[0]?.start);
  const firstDiff = sections.findIndex(({ files }) => files.length > 0);
  const [first = parsePreamble([]), ...others] = sections
    .filter(({ files }) => files.length > 0)
    .map((section) => parsePreamble(leadIn(section)));
  const body = sections.filter(({ part }, at) => at < firstDiff && !isAttachment(part));
  if (body.length === 0 || (first.subject !== null && first.message.length > 0)) return [first, ...others];

  const withoutSignature = (lines: string[]) =>
    lines.slice(0, lines.includes('-- ') ? lines.indexOf('-- ') : undefined);
  const described = parsePreamble(body.flatMap(({ lines }) => withoutSignature(lines)));
  const merged = {
    author: first.author ?? described.author,
    subject: first.subject ?? described.subject,
    date: first.date ?? described.date,
    message: [...described.message, ...(first.message.length > 0 ? ['', ...first.message] : [])],
    notes: [...described.notes, ...first.notes],
  };
  return [merged, ...others];
}

/** Before git fixed the layout, people also put the message and sign-off under a first `---`. */
function trailersOf({ message, notes }: Preamble, followsGitLayout: boolean): Trailer[] {
  const trailers = parseTrailers(message);
  if (followsGitLayout || trailers.some(isSignOff)) return trailers;
  const anywhere = parseTrailers([...message, ...notes], 4);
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
  return {
    subject: subjectOf(mailSubject, preamble.subject),
    author: preamble.author ?? mail.from,
    date: preamble.date ?? mail.date,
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
