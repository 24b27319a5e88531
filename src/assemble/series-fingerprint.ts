import { identityOf, isSamePerson, type Person } from '../mail/person.ts';
import { baseName } from '../patch/diff/paths.ts';
import type { EarlierWork } from '../patch/earlier-work.ts';
import { branchOf, SUSPECT, type SeriesMail } from './mail-facts.ts';
import type { Series } from './series.ts';
import { mergeSketches, normaliseTitle, toLookupKeys, type Sketch } from '../patch/similarity.ts';

export interface SeriesPatchFingerprint {
  id: number;
  title: string;
  messageId: string;
  files: string[];
  sketch: Sketch;
}

/** What is compared to tell whether one series is a revision of another. */
export interface SeriesFingerprint extends EarlierWork {
  messageId: string;
  date: number | null;
  /** When the last mail server took the key mail. */
  delivered?: number;
  /** The sender, and the author of the first patch. */
  people: Person[];
  /** Present if the series only claims to come from its sender; see `Mail.relay`. */
  relay?: string;
  version: number;
  isRfc: boolean;
  /** The key mail's, in lower case. Absent if it has none. */
  prefixes?: string[];
  /** The stable branch that a backport is for, or an empty string for other series. */
  branch: string;
  changeId: string | null;
  /** The key of the series that this one was sent in reply to. */
  answers: string | null;
  /** Whether the series is a reply under its parent's title, which says nothing of its own change. */
  borrowsTitle: boolean;
  /** Whether the cover and some of the patches are missing. */
  isFragment: boolean;
  /** Present if a patch is missing, or if there is only a cover. */
  isIncomplete?: true;
  /** Present if the series is a diff in a reply. */
  isInReply?: true;
  /** Present if that reply presents it as a new version. */
  isNewVersion?: true;
  /** Present if that reply has fewer commits than its numbers count. */
  isExcerpt?: true;
  /** Present if the series is one mail with several commits. */
  commits?: number;
  isNotice?: true;
  title: string;
  patches: SeriesPatchFingerprint[];
  /** The Message-IDs of the patches that were replaced within the series. */
  replaced?: string[];
  files: string[];
  sketch: Sketch;
}

const MAX_FILES = 60;
const MAX_FILE_KEYS = 12;
const MAX_FILE_KEYS_BY_ADDRESS = 2;
const MAX_FILES_OF_PATCH = 6;
/** Two patches with 80% of their lines in common share one of their two smallest hashes 24 times in 25. */
const LINE_KEYS_OF_PATCH = 2;
const MAX_EARLIER_WORK = 40;

function fingerprintPatch({ id, messageId, seriesPart }: SeriesMail): SeriesPatchFingerprint {
  const { title, files, sketch } = seriesPart;
  return { id, messageId, title: normaliseTitle(title), files: files.slice(0, MAX_FILES_OF_PATCH), sketch };
}

function earlierWorkOf(mails: SeriesMail[]): EarlierWork {
  const gather = <T>(itemsOf: (work: EarlierWork) => T[] | undefined) =>
    [...new Set(mails.flatMap(({ seriesPart }) => itemsOf(seriesPart) ?? []))].slice(0, MAX_EARLIER_WORK);
  const supersedes = gather((work) => work.supersedes);
  const links = gather((work) => work.links);
  // A From line in the body credits its author as a trailer does.
  const authors = mails.flatMap(({ from, seriesPart: { author } }) =>
    isSamePerson(author, from) ? [] : author,
  );
  const credited = [...gather((work) => work.basedOn), ...authors];
  const basedOn = [...new Map(credited.map((person) => [identityOf(person), person])).values()].slice(
    0,
    MAX_EARLIER_WORK,
  );
  return {
    ...(supersedes.length > 0 && { supersedes }),
    ...(links.length > 0 && { links }),
    ...(basedOn.length > 0 && { basedOn }),
  };
}

/** `answers` is the series that this one was sent in reply to, if any. */
export function fingerprintSeries(series: Series, answers: Series | undefined): SeriesFingerprint {
  const { key } = series;
  const current = new Set(series.current().values());
  const patches = [...current].filter(({ kind }) => kind === 'patch');
  const replaced = [...series.positions.values(), ...series.replacements.map(({ mail }) => mail)]
    .filter((mail) => !current.has(mail))
    .map(({ messageId }) => messageId);
  const author = patches[0]?.seriesPart.author;
  const title = normaliseTitle(key.seriesPart.title);
  const prefixes = key.seriesPart.prefixes.map((prefix) => prefix.toLowerCase());
  const { commits, isNewVersion, total } = key.seriesPart;
  return {
    messageId: key.messageId,
    date: key.date,
    ...(key.delivered !== undefined && { delivered: key.delivered }),
    people: author && author.email !== key.from.email ? [key.from, author] : [key.from],
    ...(key.relay === undefined ? {} : { relay: key.relay }),
    version: series.version ?? 1,
    isRfc: key.seriesPart.prefixes.some((prefix) => /^rfc$/i.test(prefix)),
    ...(prefixes.length > 0 && { prefixes }),
    branch: branchOf(key) || (patches.some(({ seriesPart }) => seriesPart.isBackport) ? 'backport' : ''),
    changeId: key.seriesPart.changeId,
    answers: answers?.key.messageId ?? null,
    borrowsTitle: series.borrowsSubject && title === normaliseTitle(series.inReplyTo?.seriesPart.title ?? ''),
    isFragment: !series.cover && !series.isComplete,
    ...(!series.isComplete && { isIncomplete: true }),
    ...(series.borrowsSubject && { isInReply: true }),
    ...(isNewVersion && { isNewVersion }),
    ...(series.borrowsSubject && (total ?? 1) > (commits ?? 1) && { isExcerpt: true }),
    ...(commits && current.size === 1 && { commits }),
    ...(key.seriesPart.isNotice && { isNotice: true }),
    ...earlierWorkOf([...current]),
    title,
    patches: patches.map(fingerprintPatch),
    ...(replaced.length > 0 && { replaced }),
    files: [...new Set(patches.flatMap(({ seriesPart }) => seriesPart.files))].sort().slice(0, MAX_FILES),
    sketch: mergeSketches(patches.map(({ seriesPart }) => seriesPart.sketch)),
  };
}

/** The Message-IDs of all mails of a series. */
export function messageIdsOf({ messageId, patches, replaced = [] }: SeriesFingerprint): string[] {
  return [...new Set([messageId, ...patches.map((patch) => patch.messageId), ...replaced])];
}

/** Whether a lookup key finds series of any age. Such keys are stored as negative numbers. */
export function isTimeless(key: number): boolean {
  return key < 0;
}

/** The lookup key of the series that have a patch of this title, or that have this change-id. */
export function lookupKeyOf(kind: 'title' | 'change', value: string): number {
  return -(toLookupKeys([`${kind} ${kind === 'title' ? normaliseTitle(value) : value}`])[0] ?? 0);
}

/** Only series that share one of these keys are compared, which avoids comparing all pairs. */
export function lookupKeys(fingerprint: SeriesFingerprint): number[] {
  if (fingerprint.isNotice || fingerprint.relay === SUSPECT) return [];
  const { people, patches, answers, supersedes = [], links = [], basedOn = [] } = fingerprint;
  const { name, email } = people[0] ?? {};
  const fileKeys = (sender: string | null | undefined, count: number) =>
    fingerprint.files
      .slice(0, count)
      .map((path) => sender && `file ${sender.toLowerCase()} ${baseName(path)}`);
  const lineKeys = ({ sketch, files }: Pick<SeriesPatchFingerprint, 'sketch' | 'files'>, count: number) =>
    sketch.slice(0, count).map((hash) => `line ${hash} ${baseName(files[0] ?? '')}`);
  const ofRecentWork = [
    // People change their address between versions, and less often their name.
    ...fileKeys(name ?? email, MAX_FILE_KEYS),
    ...fileKeys(email, MAX_FILE_KEYS_BY_ADDRESS),
    ...basedOn.flatMap((person) => fileKeys(person.name ?? person.email, MAX_FILE_KEYS_BY_ADDRESS)),
  ];
  const timeless = [
    ...[fingerprint, ...patches].map(({ title }) => title && `title ${title}`),
    // These keys find a change that is sent again under a new title.
    ...lineKeys(fingerprint, 1),
    ...patches.flatMap((patch) => lineKeys(patch, LINE_KEYS_OF_PATCH)),
    ...[...messageIdsOf(fingerprint), answers, ...supersedes, ...links].map((id) => id && `series ${id}`),
    fingerprint.changeId && `change ${fingerprint.changeId}`,
  ];
  return [...toLookupKeys(ofRecentWork), ...toLookupKeys(timeless).map((key) => -key)];
}
