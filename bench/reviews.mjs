import { rollup } from 'd3-array';
import { streamRecords } from '../dist/src/archive/read/records.js';
import { isCounted } from '../dist/src/assemble/ties.js';
import { EVERYTHING } from '../dist/src/query/tree.js';
import { readStoreLocation } from '../dist/src/settings/settings.js';
import { openArchive } from '../dist/src/plugins.js';
import { findAll } from '../dist/src/store/search/matching.js';

/** Of the reviews that have their sender's address or name, prints the share that counts, and why. */
export default async function reviews(data) {
  const store = await openArchive(readStoreLocation({ PATCHTRAIL_DATA: data }));
  const given = new Map();
  for await (const mail of streamRecords(store.read, await findAll(store, EVERYTHING)))
    for (const review of mail.kind === 'patch' ? mail.reviews : [])
      if (review.senderMatch !== 'none')
        given.set(`${mail.messageId} ${review.key} ${review.email ?? review.name}`, review);
  await store.close();

  const all = [...given.values()];
  const counts = rollup(
    all,
    (same) => same.length,
    ({ confirmation }) => confirmation ?? 'address',
  );
  console.table(Object.fromEntries(counts));
  const counted = all.filter(isCounted).length;
  console.log(`${counted} of ${all.length} count: ${((100 * counted) / all.length).toFixed(1)}%`);
}
