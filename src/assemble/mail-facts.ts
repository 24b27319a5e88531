import { group } from 'd3-array';
import { isFutureDate } from '../mail/date.ts';
import { answersNotification, isAutoReply } from '../mail/notification.ts';
import { identityOf, type Person } from '../mail/person.ts';
import type { Analysis, Kind } from '../patch/analyse.ts';
import { readEarlierWork, type EarlierWork } from '../patch/earlier-work.ts';
import { readFixes, type FixedCommit } from '../patch/fixes.ts';
import { asksToBeIgnored, isNotice } from '../patch/notice.ts';
import { readPrerequisites, type Prerequisite } from '../patch/prerequisites.ts';
import { readReport, type Report } from '../patch/report.ts';
import type { StatedScope } from '../patch/review-scope.ts';
import { ownLines, readReviewTrailers } from '../patch/review-trailers.ts';
import { sketchOf, type Sketch } from '../patch/similarity.ts';
import { isReview } from '../patch/trailers.ts';
import { pullFactsOf, type PullFacts } from './pulls.ts';
import { MAX_REVIEWS } from './thresholds.ts';

export interface ReviewTrailer extends Person {
  key: string;
  value: string;
  /** Present if the reply says which patches the trailer is for. */
  statedScope?: StatedScope;
}

/** No address can be this. */
export const SUSPECT = '(suspect)';

/** What threads, series and lists of mail need to know of one mail. */
export interface ExtractedFacts {
  messageId: string;
  references: string[];
  subject: string | null;
  from: Person;
  /** Present if the mail only claims to come from `from`; see `Mail.relay`. It is `SUSPECT` for a mail that may be forged. */
  relay?: string;
  /** The Date field, unless that lies in the future. */
  date: number | null;
  /** When the last mail server took the mail, which its sender cannot choose. */
  delivered?: number;
  kind: Kind;
  /** Present for a notification that came back. */
  causesNoEvent?: true;
  /** Present for an auto-reply, and for an answer to a notification, which may be one without saying so. */
  mayBeAutoReply?: true;
  /** Present for a patch, a cover, and a pull request, which may turn out to be a cover. */
  seriesPart?: SeriesPart;
  /** Present for a pull request, also where it is a cover. */
  pull?: PullFacts;
  /** What the mail says has landed. */
  report?: Report;
  reviews?: ReviewTrailer[];
  /** How many review trailers were over the limit for one mail. */
  reviewsOverLimit?: number;
  /** The commits in the Fixes trailers of a patch or a reply. */
  fixes?: FixedCommit[];
  /** What a reply says that the series under discussion needs. */
  prerequisites?: Prerequisite[];
}

export function prerequisitesOf({ seriesPart, prerequisites }: ExtractedFacts): Prerequisite[] {
  return seriesPart?.prerequisites ?? prerequisites ?? [];
}

/** What a patch or cover says about its place in a series, and about its change. */
export interface SeriesPart extends EarlierWork {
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
  prerequisites?: Prerequisite[];
  /** Present if the mail repeats a patch only to say that it was applied, or failed to apply. */
  isNotice?: true;
  /** Present if its sender asks that it is not tracked. */
  isIgnored?: true;
  /** Present if the message names the upstream commit that the patch copies. */
  isBackport?: true;
  /** Present if the patch has several commits. */
  commits?: number;
  /** Present if the patch is in a reply that presents it as a new version. */
  isNewVersion?: true;
}

export interface MailFacts extends ExtractedFacts {
  id: number;
}

export type SeriesMail = MailFacts & { seriesPart: SeriesPart };

const BRANCH =
  /^(?:autosel|stable|(?:linux-|stable-)?v?\d+\.\d+(?:\.\d+)?(?:\.[xy]|-stable)?(?:[/-]v?\d+\.[\d.xy/v-]+)?|.*backport.*)$/i;
/** A backport's message opens with the commit that it copies. */
const UPSTREAM_COMMIT = /^\[? ?(?:upstream commit [0-9a-f]{12}|commit [0-9a-f]{12,40} upstream)/i;
/** The change-id line of b4 is looked for among this many lines at the end of the mail, besides its prerequisites. */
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

type Sent = Pick<ExtractedFacts, 'from' | 'relay' | 'messageId'>;

/** Identifies the sender. A mail without one gets an identity that no other mail has. */
export function senderOf(mail: Sent): string {
  const { name, email } = mail.from;
  // The brackets keep a display name from passing for an address.
  return email?.toLowerCase() ?? (name === null ? `<${mail.messageId}>` : `(${name.toLowerCase()})`);
}

/** Identifies where a mail came from, so that a mail in someone's name does not join that person's series. */
export function originOf(mail: Sent): string {
  return mail.relay ? `${senderOf(mail)} via ${mail.relay.toLowerCase()}` : senderOf(mail);
}

/** Whether `a` was sent no later than `b`. It goes by the mail server's clock where both mails have that. */
export function wasSentBy(a: ExtractedFacts, b: ExtractedFacts): boolean {
  if (a.delivered !== undefined && b.delivered !== undefined && a.delivered > b.delivered) return false;
  return (a.date ?? 0) <= (b.date ?? 0);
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
  const lines = sections[0]?.lines ?? [];
  let start = Math.max(0, lines.length - CHANGE_ID_LINES);
  while (start > 0 && lines[start]?.startsWith('prerequisite-')) start--;
  const ofSeries = lines.slice(start).find((line) => line.startsWith('change-id: '));
  const ofPatch = (subject.total ?? 1) === 1 ? trailers.find(({ key }) => key === 'Change-Id') : undefined;
  return (ofSeries?.slice('change-id: '.length) ?? ofPatch?.value)?.trim().slice(0, MAX_TEXT_LENGTH) || null;
}

function seriesPartOf(analysis: Analysis): SeriesPart {
  const { subject, patch, mail, commits, isNewVersion } = analysis;
  const files = patch?.files ?? [];
  const prerequisites = readPrerequisites(analysis);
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
    ...(commits && { commits }),
    ...(isNewVersion && { isNewVersion }),
    ...(prerequisites.length > 0 && { prerequisites }),
    ...(UPSTREAM_COMMIT.test(patch?.message[0] ?? '') && { isBackport: true }),
    // The numbers in a notice are those of the patch that it repeats.
    ...(asksToBeIgnored(analysis) && { isIgnored: true }),
    ...(isNotice(analysis) ? { isNotice: true, index: null, total: null } : readEarlierWork(analysis)),
  };
}

/** The reviews that a mail gives. Each is copied to every patch of a series, so their number is limited. */
export function reviewsOf({
  mail,
  kind,
  sections,
  trailers,
}: Analysis): Pick<ExtractedFacts, 'reviews' | 'reviewsOverLimit'> {
  // Without its "Re:", a reply to a cover passes for a cover until it is threaded.
  const mayBeReply = kind === 'reply' || (kind === 'cover' && mail.references.length > 0);
  if (!mayBeReply || !trailers.some(isReview)) return {};
  const all = readReviewTrailers(ownLines(sections, mail.from)).filter(identityOf);
  const keyOf = (each: ReviewTrailer) =>
    `${each.key} ${identityOf(each)} ${JSON.stringify(each.statedScope)}`;
  const distinct = [...group(all, keyOf).values()].flatMap((same) =>
    same.slice(0, 1).map((each) => ({ ...each, value: each.value.slice(0, MAX_TEXT_LENGTH) })),
  );
  if (distinct.length <= MAX_REVIEWS.IN_ONE_MAIL) return distinct.length > 0 ? { reviews: distinct } : {};
  const isOwn = (trailer: ReviewTrailer) => Number(identityOf(trailer) === identityOf(mail.from));
  return {
    reviews: distinct.sort((a, b) => isOwn(b) - isOwn(a)).slice(0, MAX_REVIEWS.IN_ONE_MAIL),
    reviewsOverLimit: distinct.length - MAX_REVIEWS.IN_ONE_MAIL,
  };
}

/** Keeps the little of a parsed mail that assembly needs. `received` is a time by which it had arrived. */
export function extractFacts(analysis: Analysis, received: number): ExtractedFacts {
  const { mail, kind } = analysis;
  const [date, delivered] = [mail.date, mail.delivered].map((each) =>
    isFutureDate(each, received) ? undefined : each?.getTime(),
  );
  const fixes = readFixes(analysis);
  const isPull = kind === 'pull' || (kind === 'cover' && analysis.pull !== null);
  const report = isPull ? null : readReport(analysis);
  // In a reply that suggests a diff, such a line describes that diff.
  const isRemark = kind === 'reply' && analysis.sections.every(({ files }) => files.length === 0);
  const prerequisites = isRemark ? readPrerequisites(analysis) : [];
  return {
    messageId: mail.messageId,
    references: mail.references,
    subject: (mail.subject ?? analysis.subject.title).slice(0, MAX_TEXT_LENGTH) || null,
    from: mail.from,
    ...(mail.relay === null ? {} : { relay: mail.relay }),
    date: mail.date && (date ?? delivered ?? null),
    ...(delivered === undefined ? {} : { delivered }),
    kind,
    ...(analysis.isNotification && { causesNoEvent: true }),
    ...((isAutoReply(mail) || (['reply', 'other'].includes(kind) && answersNotification(mail))) && {
      mayBeAutoReply: true,
    }),
    ...(kind === 'patch' || kind === 'cover' ? { seriesPart: seriesPartOf(analysis) } : {}),
    ...(kind === 'pull' && {
      seriesPart: { ...seriesPartOf({ ...analysis, patch: null }), index: 0, total: null },
    }),
    ...(isPull && { pull: pullFactsOf(analysis) }),
    ...(report && { report }),
    ...reviewsOf(analysis),
    ...(fixes.length > 0 && { fixes }),
    ...(prerequisites.length > 0 && { prerequisites }),
  };
}

/** Whether a patch names the upstream commit that it copies, or a stable branch. */
export function isBackport(mail: SeriesMail): boolean {
  return !!mail.seriesPart.isBackport || branchOf(mail) !== '';
}
