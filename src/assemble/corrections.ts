// What a maintainer has said about revisions, which outranks the rules.
import type { Revision } from './revisions.ts';

/** That the series of the mail `message_id` does or does not revise the series of the mail `target`. */
export interface Correction {
  /** Of two corrections of one pair of series, the one with the higher id counts. */
  id?: number;
  message_id: string;
  kind: string;
  target: string | null;
}

export interface RevisionLink extends Revision {
  later: number;
  earlier: number;
}

/** Applies corrections to the links that the rules found. `seriesOf` gives the series of each mail that has one. */
export function correctLinks(
  links: RevisionLink[],
  corrections: Correction[],
  seriesOf: Map<string, number>,
): RevisionLink[] {
  const verdicts = new Map<string, RevisionLink | null>();
  const name = (later: number, earlier: number) => `${later} ${earlier}`;
  const oldestFirst = corrections.toSorted(
    (a, b) =>
      (a.id ?? 0) - (b.id ?? 0) ||
      Number(a.kind === 'not-revises') - Number(b.kind === 'not-revises') ||
      (a.message_id < b.message_id ? -1 : 1),
  );
  for (const { message_id, kind, target } of oldestFirst) {
    const [later, earlier] = [seriesOf.get(message_id), seriesOf.get(target ?? '')];
    if (later === undefined || earlier === undefined || later === earlier) continue;
    if (kind === 'not-revises') verdicts.set(name(later, earlier), null);
    if (kind !== 'revises') continue;
    verdicts.set(name(later, earlier), { later, earlier, evidence: 'correction', patches: null });
    // A link the other way would close both series.
    verdicts.set(name(earlier, later), null);
  }
  return [
    ...links.filter(({ later, earlier }) => !verdicts.has(name(later, earlier))),
    ...[...verdicts.values()].filter((link) => link !== null),
  ];
}
