import { group } from 'd3-array';
import { identityOf, isSamePerson } from '../mail/person.ts';
import { Aliases } from './aliases.ts';
import { byDate, originOf, type MailFacts, type ReviewTrailer } from './mail-facts.ts';
import { mailsOfSeriesFollowed, mailsReviewed } from './review-reach.ts';
import { findReviewTargets, type ReviewTarget, type SeriesOf } from './review-targets.ts';
import type { Series } from './series.ts';
import type { ThreadNode } from './threads.ts';
import { MAX_REVIEWS } from './thresholds.ts';
import type { Claim } from './ties.ts';

/** What a trailer has in common with the sender of the reply that gives it, from the most to the least. */
export const SENDER_MATCHES = ['address', 'name', 'none'] as const;
export type SenderMatch = (typeof SENDER_MATCHES)[number];

export interface Review extends Omit<ReviewTrailer, 'statedScope'> {
  source: MailFacts;
  /** Whether the trailer has the sender's address or, where an archive hides addresses, the sender's name. */
  fromSender: boolean;
  senderMatch: SenderMatch;
  /** Present if only the name is the sender's. The review then counts only while the claim is tied. */
  claim?: Claim;
  /** Present if the reply states a scope that is not understood. Only the key mail has such a review, and it counts for no patch. */
  scope?: 'unclear';
}

const NO_ALIASES = new Aliases();

function matchSender(trailer: ReviewTrailer, source: MailFacts, aliases: Aliases): SenderMatch {
  // Text after the address goes into the commit too, so it must not name a second person.
  if (namesSecondAddress(trailer)) return 'none';
  if (trailer.email !== null && aliases.personOf(trailer.email) === aliases.personOf(originOf(source)))
    return 'address';
  return isSamePerson(trailer, source.from) ? 'name' : 'none';
}

function namesSecondAddress({ value, email }: ReviewTrailer): boolean {
  const addresses = value.toLowerCase().match(/[\w.+-]+@[\w.-]*\w/g) ?? [];
  return addresses.some((address) => !email?.toLowerCase().includes(address));
}

function claimOf(trailer: ReviewTrailer, source: MailFacts): Claim {
  // Anyone can leave out their address, so such a sender is known only for this one mail.
  const claimant = source.from.email === null ? `<${source.messageId}>` : originOf(source);
  return { claimant, claimed: identityOf(trailer) ?? '' };
}

/** The claims that a reply makes if no alias joins the addresses. */
export function claimsOf(mail: MailFacts): Claim[] {
  return (mail.reviews ?? [])
    .filter((trailer) => matchSender(trailer, mail, NO_ALIASES) === 'name')
    .map((trailer) => claimOf(trailer, mail));
}

/** A page of a web archive hides every address, and has no Received header. Names are all that it has. */
const hidesAddresses = ({ from, delivered }: MailFacts) => from.email === null && delivered === undefined;

function toReview(trailer: ReviewTrailer, source: MailFacts, reviewed: MailFacts, aliases: Aliases): Review {
  const senderMatch = matchSender(trailer, source, aliases);
  const isHidden = trailer.email === null && hidesAddresses(source) && hidesAddresses(reviewed);
  const fromSender = senderMatch === 'address' || (senderMatch === 'name' && isHidden);
  const isClaim = senderMatch === 'name' && !fromSender;
  return { ...trailer, source, fromSender, senderMatch, ...(isClaim && { claim: claimOf(trailer, source) }) };
}

const distrust = ({ senderMatch }: Review) => SENDER_MATCHES.indexOf(senderMatch);

/** The reviews of each patch and cover, oldest first: each person's trailer once, and every reply's claim. */
export function collectReviews(
  nodes: ThreadNode[],
  seriesOf: SeriesOf,
  aliases: Aliases,
): Map<MailFacts, Review[]> {
  const targetOf = findReviewTargets(nodes, seriesOf);
  const replies = nodes.filter(({ mail }) => mail.reviews && !seriesOf(mail));
  let bySender: Map<string, Series[]> | undefined;
  const seriesOfSender = (sender: string) => {
    bySender ??= group(new Set(nodes.flatMap(({ mail }) => seriesOf(mail) ?? [])), (series) => series.sender);
    return bySender.get(sender) ?? [];
  };
  const claims = new Map<string, number>();
  /** Returns how many claims the same sender has made there before. */
  const countClaim = ({ claim }: Review, { series, patch }: ReviewTarget) => {
    if (!claim) return 0;
    const key = `${(patch ?? series.key).id} ${claim.claimant}`;
    const count = claims.get(key) ?? 0;
    claims.set(key, count + 1);
    return count;
  };
  const given = replies
    .sort((a, b) => byDate(a.mail, b.mail))
    .flatMap((node) => {
      const target = targetOf(node);
      if (!target) return [];
      return (node.mail.reviews ?? [])
        .slice(0, MAX_REVIEWS.IN_ONE_MAIL)
        .map(({ statedScope, ...trailer }) => {
          const review = toReview(trailer, node.mail, target.series.key, aliases);
          const mails = mailsReviewed(node.mail, target, statedScope);
          if (!mails) review.scope = 'unclear';
          mails?.push(...mailsOfSeriesFollowed(target, statedScope, seriesOfSender));
          return { review, mails: mails ?? [target.series.key], earlier: countClaim(review, target) };
        });
    });
  const order = new Map(given.map(({ review }, at) => [review, at]));

  const reviews = new Map<MailFacts, Map<string, Review>>();
  // The reviewer's own word counts for more than someone else's report of it, and is never crowded out by one.
  // Nor can one sender's flood of claims crowd out the first claim of another.
  given.sort((a, b) => distrust(a.review) - distrust(b.review) || a.earlier - b.earlier);
  for (const { review, mails } of given) {
    const person = aliases.personOf(identityOf(review) ?? '');
    const key = `${review.key} ${person} ${review.scope} ${review.claim ? review.source.id : ''}`;
    for (const mail of mails) {
      const byTrailer = reviews.get(mail) ?? new Map<string, Review>();
      reviews.set(mail, byTrailer);
      if (!byTrailer.has(key) && byTrailer.size < MAX_REVIEWS.OF_ONE_PATCH) byTrailer.set(key, review);
    }
  }
  const oldestFirst = (a: Review, b: Review) => (order.get(a) ?? 0) - (order.get(b) ?? 0);
  return new Map([...reviews].map(([mail, byTrailer]) => [mail, [...byTrailer.values()].sort(oldestFirst)]));
}
