import type { Person } from '../mail/person.ts';
import { baseName } from '../patch/diff/paths.ts';
import { branchOf } from './mail-facts.ts';
import type { Series } from './series.ts';
import { mergeSketches, plainTitle, toLookupKeys, type Sketch } from '../patch/similarity.ts';

/** What is compared to tell whether one series is a revision of another. */
export interface Profile {
  messageId: string;
  date: number | null;
  /** The sender, and the author of the first patch. */
  people: Person[];
  version: number;
  isRfc: boolean;
  /** The stable branch that a backport is for; empty otherwise. */
  branch: string;
  changeId: string | null;
  /** The key of the series that this one was sent in reply to. */
  answers: string | null;
  /** It is a reply under its parent's title, which says nothing of its own change. */
  borrowsTitle: boolean;
  /** It is some patches of a series, with no cover. */
  isFragment: boolean;
  title: string;
  patches: { id: number; title: string }[];
  files: string[];
  sketch: Sketch;
}

const MAX_FILES = 60;
const MAX_FILE_KEYS = 12;
const MAX_FILE_KEYS_BY_ADDRESS = 2;

export function profileOf(series: Series, answers: Series | undefined): Profile {
  const { key } = series;
  const patches = [...series.current().values()].filter(({ kind }) => kind === 'patch');
  const author = patches[0]?.proposal.author;
  const title = plainTitle(key.proposal.title);
  return {
    messageId: key.messageId,
    date: key.date,
    people: author && author.email !== key.from.email ? [key.from, author] : [key.from],
    version: series.version ?? 1,
    isRfc: key.proposal.prefixes.some((prefix) => /^rfc$/i.test(prefix)),
    branch: branchOf(key),
    changeId: key.proposal.changeId,
    answers: answers?.key.messageId ?? null,
    borrowsTitle: series.borrowsSubject && title === plainTitle(series.answers?.proposal.title ?? ''),
    isFragment: !series.cover && !series.isComplete,
    title,
    patches: patches.map(({ id, proposal }) => ({ id, title: plainTitle(proposal.title) })),
    files: [...new Set(patches.flatMap(({ proposal }) => proposal.files))].sort().slice(0, MAX_FILES),
    sketch: mergeSketches(patches.map(({ proposal }) => proposal.sketch)),
  };
}

/** Only series that share one of these are compared, so no search is over all pairs. */
export function lookupKeys(profile: Profile): number[] {
  const { name, email } = profile.people[0] ?? {};
  const fileKeys = (sender: string | null | undefined, count: number) =>
    profile.files.slice(0, count).map((path) => sender && `file ${sender.toLowerCase()} ${baseName(path)}`);
  const keys = [
    ...[profile, ...profile.patches].map(({ title }) => title && `title ${title}`),
    // People change their address between versions, and less often their name.
    ...fileKeys(name ?? email, MAX_FILE_KEYS),
    ...fileKeys(email, MAX_FILE_KEYS_BY_ADDRESS),
    // Finds a change that another person sends again under a new title.
    profile.sketch.length > 0 && `line ${profile.sketch[0]} ${baseName(profile.files[0] ?? '')}`,
    ...[profile.messageId, profile.answers].map((id) => id && `series ${id}`),
    profile.changeId && `change ${profile.changeId}`,
  ];
  return toLookupKeys(keys);
}
