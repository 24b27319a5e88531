interface Link {
  later: number;
  laterVersion: number;
  laterCount: number;
  earlierCount: number;
  /** A JSON list of the earlier patches that were sent again; null for all. */
  patches: string | null;
  /** This field, `date` and `version` describe the earlier series. */
  message_id: string;
  date: number;
  version: number;
}

/** Whether the earlier series supplies at least half of the later one. */
function isMainSource({ patches, earlierCount, laterCount }: Link): boolean {
  return (patches === null ? earlierCount : (JSON.parse(patches) as number[]).length) * 2 >= laterCount;
}

/**
 * Picks for each series the one that it is the next version of. A series that only takes in a patch
 * or two from elsewhere supersedes them, but is not a version of the series that they came from.
 */
export function choosePrevious<T extends Link>(links: T[]): Map<number, T> {
  const bestLast = links
    .filter((link) => isMainSource(link) || link.laterVersion > link.version)
    .sort(
      (a, b) =>
        Number(isMainSource(a)) - Number(isMainSource(b)) ||
        Number(a.patches === null) - Number(b.patches === null) ||
        a.date - b.date ||
        a.version - b.version ||
        (a.message_id < b.message_id ? -1 : 1),
    );
  return new Map(bestLast.map((link) => [link.later, link]));
}
