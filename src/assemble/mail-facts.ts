import { identityOf, type Person } from '../mail/person.ts';
import type { Analysis, Kind } from '../patch/analyse.ts';
import { sketchOf, type Sketch } from '../patch/similarity.ts';
import { isReview } from '../patch/trailers.ts';

export interface ReviewTrailer extends Person {
  key: string;
  value: string;
}

/** What threads, series and lists of mail need to know of one mail. */
export interface ExtractedFacts {
  messageId: string;
  references: string[];
  subject: string | null;
  from: Person;
  date: number | null;
  kind: Kind;
  /** Present for a patch or a cover. */
  seriesPart?: SeriesPart;
  reviews?: ReviewTrailer[];
}

/** What a patch or cover says about its place in a series, and about its change. */
export interface SeriesPart {
  title: string;
  version: number | null;
  index: number | null;
  total: number | null;
  prefixes: string[];
  sentAsReply: boolean;
  author: Person;
  changeId: string | null;
  files: string[];
  added: number;
  removed: number;
  sketch: Sketch;
}

export interface MailFacts extends ExtractedFacts {
  id: number;
}

export type SeriesMail = MailFacts & { seriesPart: SeriesPart };

const BRANCH =
  /^(?:autosel|stable|(?:linux-|stable-)?v?\d+\.\d+(?:\.\d+)?(?:\.[xy]|-stable)?|.*backport.*)$/i;
/** The change-id line of b4 is looked for among this many lines at the end of the mail. */
const CHANGE_ID_LINES = 20;
const MAX_FILES = 40;
const MAX_TEXT_LENGTH = 1000;

export function isSeriesMail(mail: MailFacts): mail is SeriesMail {
  return mail.seriesPart !== undefined;
}

/** Sorts by date and then by Message-ID, so that the order of arrival cannot matter. */
export function byDate(
  a: Pick<MailFacts, 'date' | 'messageId'>,
  b: Pick<MailFacts, 'date' | 'messageId'>,
): number {
  return (
    (a.date ?? 0) - (b.date ?? 0) || Number(a.messageId > b.messageId) - Number(a.messageId < b.messageId)
  );
}

/** Identifies the sender. A mail without one gets an identity that no other mail has. */
export function senderOf(mail: ExtractedFacts): string {
  return identityOf(mail.from) ?? `<${mail.messageId}>`;
}

/** The stable branch that a backport is for, or an empty string for other mail. */
export function branchOf({ seriesPart }: SeriesMail): string {
  return seriesPart.prefixes
    .filter((prefix) => BRANCH.test(prefix))
    .join(' ')
    .toLowerCase();
}

/** The id that b4 gives a whole series is a line at the end of the mail, while Gerrit's is a trailer. */
function changeIdOf({ sections, trailers, subject }: Analysis): string | null {
  const ofSeries = sections[0]?.lines.slice(-CHANGE_ID_LINES).find((line) => line.startsWith('change-id: '));
  const ofPatch = (subject.total ?? 1) === 1 ? trailers.find(({ key }) => key === 'Change-Id') : undefined;
  return (ofSeries?.slice('change-id: '.length) ?? ofPatch?.value)?.trim().slice(0, MAX_TEXT_LENGTH) || null;
}

function seriesPartOf(analysis: Analysis): SeriesPart {
  const { subject, patch, mail } = analysis;
  const files = patch?.files ?? [];
  return {
    title: subject.title.slice(0, MAX_TEXT_LENGTH),
    version: subject.version,
    index: subject.index,
    total: subject.total,
    prefixes: subject.prefixes,
    sentAsReply: subject.isReply,
    author: patch?.author ?? mail.from,
    changeId: changeIdOf(analysis),
    files: files.slice(0, MAX_FILES).map(({ path }) => path),
    added: files.reduce((sum, { added }) => sum + added, 0),
    removed: files.reduce((sum, { removed }) => sum + removed, 0),
    sketch: sketchOf(files),
  };
}

/** Keeps the little of a parsed mail that assembly needs. */
export function extractFacts(analysis: Analysis): ExtractedFacts {
  const { mail, kind, trailers } = analysis;
  // Without its "Re:", a reply to a cover passes for a cover until it is threaded.
  const mayBeReply = kind === 'reply' || (kind === 'cover' && mail.references.length > 0);
  const reviews = mayBeReply ? trailers.filter((trailer) => isReview(trailer) && identityOf(trailer)) : [];
  return {
    messageId: mail.messageId,
    references: mail.references,
    subject: (mail.subject ?? analysis.subject.title).slice(0, MAX_TEXT_LENGTH) || null,
    from: mail.from,
    date: mail.date?.getTime() ?? null,
    kind,
    ...(kind === 'patch' || kind === 'cover' ? { seriesPart: seriesPartOf(analysis) } : {}),
    ...(reviews.length > 0 ? { reviews } : {}),
  };
}
