import type { Person } from '../mail/person.ts';
import { baseName } from '../patch/diff/paths.ts';
import { branchOf } from './mail-facts.ts';
import type { Series } from './series.ts';
import { mergeSketches, normaliseTitle, toLookupKeys, type Sketch } from '../patch/similarity.ts';

/** What is compared to tell whether one series is a revision of another. */
export interface SeriesFingerprint {
  messageId: string;
  date: number | null;
  /** The sender, and the author of the first patch. */
  people: Person[];
  /** Present if the series only claims to come from its sender; see `Mail.relay`. */
  relay?: string;
  version: number;
  isRfc: boolean;
  /** The stable branch that a backport is for, or an empty string for other series. */
  branch: string;
  changeId: string | null;
  /** The key of the series that this one was sent in reply to. */
  answers: string | null;
  /** Whether the series is a reply under its parent's title, which says nothing of its own change. */
  borrowsTitle: boolean;
  /** Whether the cover and some of the patches are missing. */
  isFragment: boolean;
  title: string;
  patches: { id: number; title: string }[];
  files: string[];
  sketch: Sketch;
}

const MAX_FILES = 60;
const MAX_FILE_KEYS = 12;
const MAX_FILE_KEYS_BY_ADDRESS = 2;

/** `answers` is the series that this one was sent in reply to, if any. */
export function fingerprintSeries(series: Series, answers: Series | undefined): SeriesFingerprint {
  const { key } = series;
  const patches = [...series.current().values()].filter(({ kind }) => kind === 'patch');
  const author = patches[0]?.seriesPart.author;
  const title = normaliseTitle(key.seriesPart.title);
  return {
    messageId: key.messageId,
    date: key.date,
    people: author && author.email !== key.from.email ? [key.from, author] : [key.from],
    ...(key.relay === undefined ? {} : { relay: key.relay }),
    version: series.version ?? 1,
    isRfc: key.seriesPart.prefixes.some((prefix) => /^rfc$/i.test(prefix)),
    branch: branchOf(key),
    changeId: key.seriesPart.changeId,
    answers: answers?.key.messageId ?? null,
    borrowsTitle: series.borrowsSubject && title === normaliseTitle(series.inReplyTo?.seriesPart.title ?? ''),
    isFragment: !series.cover && !series.isComplete,
    title,
    patches: patches.map(({ id, seriesPart }) => ({ id, title: normaliseTitle(seriesPart.title) })),
    files: [...new Set(patches.flatMap(({ seriesPart }) => seriesPart.files))].sort().slice(0, MAX_FILES),
    sketch: mergeSketches(patches.map(({ seriesPart }) => seriesPart.sketch)),
  };
}

/** Only series that share one of these keys are compared, which avoids comparing all pairs. */
export function lookupKeys(fingerprint: SeriesFingerprint): number[] {
  const { name, email } = fingerprint.people[0] ?? {};
  const fileKeys = (sender: string | null | undefined, count: number) =>
    fingerprint.files
      .slice(0, count)
      .map((path) => sender && `file ${sender.toLowerCase()} ${baseName(path)}`);
  const keys = [
    ...[fingerprint, ...fingerprint.patches].map(({ title }) => title && `title ${title}`),
    // People change their address between versions, and less often their name.
    ...fileKeys(name ?? email, MAX_FILE_KEYS),
    ...fileKeys(email, MAX_FILE_KEYS_BY_ADDRESS),
    // This key finds a change that another person sends again under a new title.
    fingerprint.sketch.length > 0 && `line ${fingerprint.sketch[0]} ${baseName(fingerprint.files[0] ?? '')}`,
    ...[fingerprint.messageId, fingerprint.answers].map((id) => id && `series ${id}`),
    fingerprint.changeId && `change ${fingerprint.changeId}`,
  ];
  return toLookupKeys(keys);
}
