import { createHash } from 'node:crypto';
import type { Person } from '../mail/person.ts';
import type { Series } from './series.ts';
import { mergeSketches, plainTitle, type Sketch } from './similarity.ts';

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
  title: string;
  patches: { id: number; title: string }[];
  files: string[];
  sketch: Sketch;
}

const BRANCH =
  /^(?:autosel|stable|(?:linux-|stable-)?v?\d+\.\d+(?:\.\d+)?(?:\.[xy]|-stable)?|.*backport.*)$/i;
const MAX_FILES = 60;
const MAX_FILE_KEYS = 12;

export function profileOf(series: Series, answers: Series | undefined): Profile {
  const { key } = series;
  const patches = [...series.current().values()].filter(({ kind }) => kind === 'patch');
  const author = patches[0]?.proposal.author;
  return {
    messageId: key.messageId,
    date: key.date,
    people: author && author.email !== key.from.email ? [key.from, author] : [key.from],
    version: series.version ?? 1,
    isRfc: key.proposal.prefixes.some((prefix) => /^rfc$/i.test(prefix)),
    branch: key.proposal.prefixes
      .filter((prefix) => BRANCH.test(prefix))
      .join(' ')
      .toLowerCase(),
    changeId: key.proposal.changeId,
    answers: answers?.key.messageId ?? null,
    title: plainTitle(key.proposal.title),
    patches: patches.map(({ id, proposal }) => ({ id, title: plainTitle(proposal.title) })),
    files: [...new Set(patches.flatMap(({ proposal }) => proposal.files))].sort().slice(0, MAX_FILES),
    sketch: mergeSketches(patches.map(({ proposal }) => proposal.sketch)),
  };
}

/** Only series that share one of these are compared, so no search is over all pairs. */
export function lookupKeys(profile: Profile): number[] {
  const sender = profile.people[0]?.name ?? profile.people[0]?.email;
  const baseNames = profile.files
    .slice(0, MAX_FILE_KEYS)
    .map((path) => path.slice(path.lastIndexOf('/') + 1));
  const keys = [
    ...[profile, ...profile.patches].map(({ title }) => title && `title ${title}`),
    ...baseNames.map((name) => sender && `file ${sender.toLowerCase()} ${name}`),
    ...[profile.messageId, profile.answers].map((id) => id && `series ${id}`),
    profile.changeId && `change ${profile.changeId}`,
  ];
  const hashes = keys.flatMap((key) =>
    key ? [createHash('sha1').update(key).digest().readUIntBE(0, 6)] : [],
  );
  return [...new Set(hashes)];
}
