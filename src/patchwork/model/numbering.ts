import type { Numbering } from '../../archive/references/numberings.ts';
import { loadLists } from '../../store/index/messages.ts';
import { loadIdsOf } from '../store/ids.ts';
import { findNumbered } from './ids.ts';

/** Resolves a prerequisite such as `Depends-on: series-123`. */
export const NUMBERING: Numbering = {
  async find(db, prerequisite, mail) {
    const kind = (['series', 'patch', 'cover'] as const).find(
      (each) => prerequisite.kind === `patchwork-${each}`,
    );
    const found = kind && (await findNumbered(db, kind, Number(prerequisite.value)));
    if (!found?.is_adopted) return found?.key;
    // Each Patchwork site counts for itself, so an id that was taken over holds only on that site's list.
    return (await loadLists(db, [mail])).some(({ list }) => list === found.list) ? found.key : undefined;
  },
  numbersOf: async (db, messageIds) =>
    (await loadIdsOf(db, messageIds)).map(({ key, id }) => ({ messageId: key, number: id })),
};
