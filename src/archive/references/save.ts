// What indexing stores of references. Mail that has none costs no statement.
import type { Placement } from '../../assemble/assemble.ts';
import { prerequisitesOf, type ExtractedFacts } from '../../assemble/mail-facts.ts';
import { SHORT_ID_LENGTH } from '../../git/fingerprint.ts';
import { insertMissingRows } from '../../store/chunks.ts';
import { replaceFixes } from '../../store/references/fixes.ts';
import type { Database } from '../../store/schema.ts';

export const shortIdOf = (commit: string) => commit.slice(0, SHORT_ID_LENGTH);

export function savePrerequisites(db: Database, mails: { id: number; facts: ExtractedFacts }[]) {
  const rows = mails.flatMap(({ id, facts }) =>
    prerequisitesOf(facts).map(({ kind, value }) => ({
      message: id,
      name: kind === 'commit' ? shortIdOf(value) : value,
    })),
  );
  return insertMissingRows(db, 'prerequisites', rows);
}

export function saveFixes(db: Database, placements: Placement[]): Promise<void> {
  const rows = placements.flatMap(({ mail, fixes }) =>
    fixes.map(({ source, commit, title }, rank) => ({
      message: mail.id,
      rank,
      source: source.id,
      commit_id: commit,
      short_id: shortIdOf(commit),
      title,
    })),
  );
  const sources = placements.flatMap(({ mail }) => (mail.fixes ? mail.id : []));
  return replaceFixes(db, sources, rows);
}
