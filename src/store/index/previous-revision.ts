import { group } from 'd3-array';
import type { RevisionEvidence } from '../../assemble/revisions.ts';

interface Link {
  evidence: RevisionEvidence;
  later: number;
  laterSender: string;
  laterVersion: number;
  laterCount: number;
  earlierCount: number;
  /** A JSON list of the earlier patches that were sent again; null for all. */
  patches: string | null;
  /** This field, `sender`, `date` and `version` describe the earlier series. */
  message_id: string;
  sender: string;
  date: number;
  version: number;
}

/** Whether the earlier series supplies at least half of the later one. */
function isMainSource({ patches, earlierCount, laterCount }: Link): boolean {
  return (patches === null ? earlierCount : (JSON.parse(patches) as number[]).length) * 2 >= laterCount;
}

const isCorrection = ({ evidence }: Link) => evidence === 'correction';
const isOwn = ({ sender, laterSender }: Link) => sender === laterSender;

/** Someone else's series comes between two of one sender's only with a version that lies between theirs. */
function withoutIntruders<T extends Link>(links: T[]): T[] {
  const own = links.filter((link) => isOwn(link) && isMainSource(link));
  const liesBetween = ({ version, laterVersion }: Link) =>
    own.every((link) => link.version < version && version < laterVersion);
  return links.filter((link) => isCorrection(link) || isOwn(link) || liesBetween(link));
}

/**
 * Picks for each series the one that it is the next version of. A series that only takes in a patch
 * or two from elsewhere supersedes them, but is not a version of the series that they came from.
 */
export function choosePrevious<T extends Link>(links: T[]): Map<number, T> {
  const eligible = links.filter(
    (link) =>
      isCorrection(link) ||
      (link.evidence !== 'borrowed' && (isMainSource(link) || link.laterVersion > link.version)),
  );
  const bestLast = [...group(eligible, ({ later }) => later).values()]
    .flatMap(withoutIntruders)
    .sort(
      (a, b) =>
        Number(isCorrection(a)) - Number(isCorrection(b)) ||
        Number(isMainSource(a)) - Number(isMainSource(b)) ||
        Number(a.patches === null) - Number(b.patches === null) ||
        a.date - b.date ||
        a.version - b.version ||
        (a.message_id < b.message_id ? -1 : 1),
    );
  return new Map(bestLast.map((link) => [link.later, link]));
}
