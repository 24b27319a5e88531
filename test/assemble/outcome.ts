// What src/assemble makes of some mails, in the shape of the archive's records and with short ids.
import fc from 'fast-check';
import { Aliases } from '../../src/assemble/aliases.ts';
import { assemble } from '../../src/assemble/assemble.ts';
import { extractFacts } from '../../src/assemble/mail-facts.ts';
import { findRevision, isLater } from '../../src/assemble/revisions.ts';
import { lookupKeys } from '../../src/assemble/series-fingerprint.ts';
import { SeriesIndex } from '../../src/assemble/series-index.ts';
import { analyse } from '../../src/patch/analyse.ts';

export const shortId = (messageId) => messageId?.replace('@example.org', '') ?? null;

const parsed = new Map();

/** Many cases share mails, so each is parsed once. */
export async function factsOf(mails) {
  for (const raw of mails)
    if (!parsed.has(String(raw))) parsed.set(String(raw), extractFacts(await analyse(raw), Date.now()));
  return mails.map((raw) => parsed.get(String(raw)));
}

/** For each series, the earlier ones that it revises. `patches` is null when it revises all of their patches. */
function findLinks(fingerprints, facts, aliases) {
  const index = new SeriesIndex(
    fingerprints.flatMap((each, id) => lookupKeys(each).map((key) => ({ ...each, key, id }))),
  );
  const linksOf = (later) =>
    [...index.findCandidates(later, lookupKeys(later))].flatMap((id) => {
      const earlier = fingerprints[id];
      const revision = isLater(later, earlier) && findRevision(later, earlier, aliases);
      if (!revision) return [];
      const patches = revision.patches?.map((patch) => shortId(facts[patch].messageId)) ?? null;
      return [[shortId(earlier.messageId), { evidence: revision.evidence, patches }]];
    });
  return new Map(fingerprints.map((each) => [each.messageId, Object.fromEntries(linksOf(each))]));
}

export function outcomeOfFacts(facts, aliases = new Aliases()): any {
  // Ids follow the order of arrival, as they do in an archive.
  const assembly = assemble(
    facts.map((each, id) => ({ ...each, id })),
    aliases,
  );
  const links = findLinks(
    assembly.series.map(({ fingerprint }) => fingerprint),
    facts,
    aliases,
  );
  return Object.fromEntries(
    assembly.placements.map(({ mail, root, series, position, replaced, reviews }) => [
      shortId(mail.messageId),
      {
        thread: shortId(root.messageId),
        series: series && {
          key: shortId(series.key.messageId),
          position,
          total: series.total,
          version: series.version ?? 1,
          complete: series.isComplete,
        },
        replaced,
        revises: links.get(mail.messageId) ?? {},
        reviews: reviews.map((review) => ({ ...review, source: shortId(review.source.messageId) })),
      },
    ]),
  );
}

export const shuffles = (items, numRuns) =>
  fc.sample(fc.shuffledSubarray(items, { minLength: items.length }), { seed: 1, numRuns });

/** The outcome of these mails, having checked that other orders give the same. */
export async function assembled(mails, aliases?) {
  const facts = await factsOf(mails);
  const outcome = outcomeOfFacts(facts, aliases);
  for (const order of [facts.toReversed(), ...shuffles(facts, 2)])
    expect(outcomeOfFacts(order, aliases)).toEqual(outcome);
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

export const idsWhere = (outcome, holds) =>
  Object.keys(outcome)
    .filter((id) => holds(outcome[id]))
    .sort();
export const threadsOf = (outcome) => idsBy(outcome, ({ thread }) => thread);
export const seriesOf = (outcome) => idsBy(outcome, ({ series }) => series?.key);
export const replacedOf = (outcome) => idsWhere(outcome, ({ replaced }) => replaced);
export const revisersOf = (outcome) => idsWhere(outcome, ({ revises }) => Object.keys(revises).length > 0);
