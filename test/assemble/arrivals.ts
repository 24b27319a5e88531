import fc from 'fast-check';
import { openArchive } from '../support/archive.ts';

const short = (messageId) => messageId?.replace('@example.org', '') ?? null;

/** Imports each batch in turn, and gives what the archive then says of each mail, by short id. */
export async function outcomeOf(batches): Promise<any> {
  const archive = await openArchive();
  try {
    for (const batch of batches) await archive.add(batch);
    return Object.fromEntries(
      (await archive.records()).map(({ messageId, kind, thread, series, reviews, state }) => [
        short(messageId),
        {
          kind,
          state,
          thread: short(thread),
          series: series && { ...series, key: short(series.key), previous: short(series.previous) },
          reviews: reviews.map((review) => ({ ...review, source: short(review.source) })),
        },
      ]),
    );
  } finally {
    await archive.close();
  }
}

export function inBatchesOf(size, mails) {
  return Array.from({ length: Math.ceil(mails.length / size) }, (_, at) =>
    mails.slice(at * size, (at + 1) * size),
  );
}

/** The outcome of these mails, having checked that other orders and splits give the same. */
export async function inAnyOrder(mails) {
  const [one, another] = fc.sample(fc.shuffledSubarray(mails, { minLength: mails.length }), {
    seed: 1,
    numRuns: 2,
  });
  const outcome = await outcomeOf([mails]);
  for (const batches of [
    inBatchesOf(1, mails),
    inBatchesOf(1, mails.toReversed()),
    inBatchesOf(1, one),
    inBatchesOf(2, another),
  ]) {
    expect(await outcomeOf(batches)).toEqual(outcome);
  }
  return outcome;
}

/** The ids of an outcome, grouped by what `keyOf` gives, if it gives anything. */
export function idsBy(outcome, keyOf) {
  const groups = {};
  const position = (id) => outcome[id].series?.position ?? 0;
  for (const id of Object.keys(outcome).sort((a, b) => position(a) - position(b) || a.localeCompare(b))) {
    const key = keyOf(outcome[id]);
    if (key) (groups[key] ??= []).push(id);
  }
  return groups as any;
}

export const threadsOf = (outcome) => idsBy(outcome, ({ thread }) => thread);
export const seriesOf = (outcome) => idsBy(outcome, ({ series }) => series?.key);
export const supersededOf = (outcome) =>
  Object.keys(outcome)
    .filter((id) => outcome[id].state === 'superseded')
    .sort();
