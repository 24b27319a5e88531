import { group } from 'd3-array';
import { identityOf, type Person } from '../../mail/person.ts';
import { loadReviewCredits } from '../../store/read/review-credits.ts';
import type { Database, MessageRow } from '../../store/schema.ts';

export interface Reviewer extends Person {
  /** The trailer, such as Reviewed-by. */
  key: string;
  /** The positions of the patches that have it. */
  positions: number[];
}

/** Who reviewed these patches, in a reply or in a trailer that a patch came with. */
export async function readReviewers(db: Database, patches: MessageRow[]): Promise<Reviewer[]> {
  const positionOf = new Map(patches.map(({ id, position }) => [id, position ?? 1]));
  const credits = await loadReviewCredits(db, [...positionOf.keys()]);
  return [...group(credits, (credit) => `${credit.role} ${identityOf(credit)}`).values()].flatMap((same) => {
    const positions = [...new Set(same.flatMap(({ message }) => positionOf.get(message) ?? []))];
    return same.slice(0, 1).map(({ role, name, email }) => ({
      key: role,
      name,
      email,
      positions: positions.sort((a, b) => a - b),
    }));
  });
}
