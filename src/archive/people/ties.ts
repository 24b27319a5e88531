// Keeps the table `ties` in step with the reviews, the landings and what maintainers said.
import { group } from 'd3-array';
import type { MailFacts } from '../../assemble/mail-facts.ts';
import {
  bearsOut,
  isLongUse,
  keyOfClaim,
  LONG_USE,
  type Claim,
  type Clocks,
  type GivenTrailer,
} from '../../assemble/ties.ts';
import { loadFacts } from '../../store/index/messages.ts';
import { loadReviews, type JudgedReviewRow } from '../../store/index/reviews.ts';
import {
  findOpenSeriesAnsweredBy,
  loadClaimedMails,
  loadLandedClaims,
  loadReceiptTimes,
  loadTies,
  loadTrailersOfCommits,
  loadUses,
  loadVerdicts,
  replaceTies,
} from '../../store/index/ties.ts';
import { loadCommits } from '../../store/landing/commits.ts';
import type { Database } from '../../store/schema.ts';
import { parseFingerprint } from '../parse/parse-fingerprint.ts';
import { findAddedReviews } from './added-reviews.ts';

export interface TieChanges {
  /** The reviews that have begun to count. */
  reviews: JudgedReviewRow[];
  /** The series whose turn must be worked out again. */
  series: number[];
}

export async function loadClocks(db: Database, mails: MailFacts[]): Promise<(mail: number) => Clocks> {
  const facts = new Map(mails.map((mail) => [mail.id, mail]));
  const receipts = new Map((await loadReceiptTimes(db, facts.keys())).map((row) => [row.id, row]));
  return (id) => ({
    isLive: receipts.get(id)?.is_live === 1,
    received: receipts.get(id)?.received ?? Infinity,
    delivered: facts.get(id)?.delivered,
    date: facts.get(id)?.date ?? null,
  });
}

/** The keys of the claims that a landed commit bears out. */
async function findBorneOut(db: Database, claims: Claim[]): Promise<Set<string>> {
  const wanted = new Set(claims.map(keyOfClaim));
  const landed = (await loadLandedClaims(db, claims)).filter((each) => wanted.has(keyOfClaim(each)));
  const ids = new Set(landed.map(({ commit_id }) => commit_id));
  const commits = new Map((await loadCommits(db, ids)).map((commit) => [commit.id, commit]));
  const trailers = await loadTrailersOfCommits(db, ids);
  const sources = await loadFacts(db, new Set(trailers.map(({ source }) => source)));
  const clocksOf = await loadClocks(db, [...sources.values()]);
  const toGiven = ({ role, source, ...trailer }: (typeof trailers)[number]): GivenTrailer => ({
    ...trailer,
    key: role,
    clocks: clocksOf(source),
  });
  const trailersOf = group(trailers, ({ commit_id }) => commit_id);
  const borneOut = landed.filter((review) => {
    const { committed = 0, fingerprint } = commits.get(review.commit_id) ?? {};
    if (!fingerprint) return false;
    const { author, committer, signers, reviews = [] } = parseFingerprint(fingerprint);
    const commit = { committed, reviews, writers: [author, committer, ...signers] };
    return bearsOut(commit, toGiven(review), (trailersOf.get(review.commit_id) ?? []).map(toGiven));
  });
  return new Set(borneOut.map(keyOfClaim));
}

/** A maintainer's word comes first, and the commits last, since they cost the most to look at. */
async function judge(db: Database, claims: Claim[], claimants: Set<string>) {
  const verdicts = new Map((await loadVerdicts(db, claimants)).map((row) => [keyOfClaim(row), row.verdict]));
  const longUsed = new Set(
    (await loadUses(db, claimants, LONG_USE.DAY_MS)).filter(isLongUse).map(keyOfClaim),
  );
  const withoutCommits = (claim: Claim) => {
    const verdict = verdicts.get(keyOfClaim(claim)) ?? 'auto';
    if (verdict !== 'auto') return verdict === 'confirmed' ? 'maintainer' : 'rejected';
    return longUsed.has(keyOfClaim(claim)) ? 'long-use' : undefined;
  };
  const borneOut = await findBorneOut(
    db,
    claims.filter((claim) => !withoutCommits(claim)),
  );
  return (claim: Claim) => withoutCommits(claim) ?? (borneOut.has(keyOfClaim(claim)) ? 'commit' : undefined);
}

/** Judges these claims again, and stores the difference. The caller marks the series that it returns. */
export async function updateTies(db: Database, touched: Claim[]): Promise<TieChanges> {
  const claims = [...new Map(touched.map((claim) => [keyOfClaim(claim), claim])).values()];
  const claimants = new Set(claims.map(({ claimant }) => claimant));
  const stored = new Map((await loadTies(db, claimants)).map((tie) => [keyOfClaim(tie), tie.confirmation]));
  const confirmationOf = await judge(db, claims, claimants);
  const changed = claims.filter((claim) => confirmationOf(claim) !== stored.get(keyOfClaim(claim)));
  if (changed.length === 0) return { reviews: [], series: [] };

  const keys = new Set(changed.map(keyOfClaim));
  const reviewed = (await loadClaimedMails(db, changed)).filter((each) => keys.has(keyOfClaim(each)));
  const messages = [...new Set(reviewed.map(({ message }) => message))];
  const before = await loadReviews(db, messages);
  await replaceTies(
    db,
    changed,
    changed.flatMap(({ claimant, claimed }) => {
      const confirmation = confirmationOf({ claimant, claimed });
      return confirmation ? { claimant, claimed, confirmation } : [];
    }),
  );
  return {
    reviews: findAddedReviews(before, await loadReviews(db, messages)),
    series: [
      ...reviewed.flatMap(({ series }) => series ?? []),
      // A tied sender also answers for the author.
      ...(await findOpenSeriesAnsweredBy(db, new Set(changed.map(({ claimant }) => claimant)))),
    ],
  };
}
