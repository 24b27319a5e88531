// Most mail only adds a leaf to its thread. Placing it needs its parent alone, however large the thread is.
import { group } from 'd3-array';
import { insertRows } from '../../store/chunks.ts';
import { findByMessageIds, loadRows } from '../../store/index/messages.ts';
import { filterAwaited } from '../../store/index/related-threads.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import type { ExtractedMail } from '../parse/extract.ts';

export const NO_STATE = { state: null, state_reason: null, state_source: null };
const OUTSIDE_SERIES = { series: null, position: null, version: null, replaced: 0, ...NO_STATE } as const;

/** Stores the replies that change no other mail, and returns their rows, the other mails and the answered series. */
export async function placePlainReplies(db: Database, arrived: ExtractedMail[]) {
  const replies = arrived.filter(({ facts }) => facts.kind === 'reply' && !facts.reviews && !facts.fixes);
  const awaited = await filterAwaited(
    db,
    replies.map(({ facts }) => facts.messageId),
  );
  const byParent = group(
    replies.filter(({ facts }) => !awaited.has(facts.messageId)),
    ({ facts }) => facts.references.at(-1) ?? '',
  );
  const parents = await findByMessageIds(db, byParent.keys());
  const rows: MessageRow[] = [];
  // The list grows as it is walked, since a reply can be the parent of another.
  for (const { id, message_id, thread, series, about } of parents) {
    for (const { columns } of byParent.get(message_id) ?? []) {
      const row = Object.assign({}, columns, OUTSIDE_SERIES, { thread, about: series === null ? about : id });
      rows.push(row);
      parents.push(row);
    }
  }
  await insertRows(db, 'messages', rows);
  const placed = new Set(rows.map(({ id }) => id));
  const discussed = await loadRows(
    db,
    'id',
    rows.flatMap(({ about }) => about ?? []),
  );
  return {
    rest: arrived.filter(({ id }) => !placed.has(id)),
    rows,
    answered: discussed.flatMap(({ series }) => series ?? []),
  };
}
