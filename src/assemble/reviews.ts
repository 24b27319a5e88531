import { identityOf, isSamePerson } from '../mail/person.ts';
import type { Aliases } from './aliases.ts';
import { byDate, originOf, type MailFacts, type ReviewTrailer } from './mail-facts.ts';
import { mailsReviewed } from './review-reach.ts';
import { findReviewTargets, type SeriesOf } from './review-targets.ts';
import type { ThreadNode } from './threads.ts';
import { MAX_REVIEWS } from './thresholds.ts';

/** What a trailer has in common with the sender of the reply that gives it, from the most to the least. */
export const SENDER_MATCHES = ['address', 'name', 'none'] as const;
export type SenderMatch = (typeof SENDER_MATCHES)[number];

export interface Review extends Omit<ReviewTrailer, 'statedScope'> {
  source: MailFacts;
  /** Whether the trailer has the sender's address or, where an archive hides addresses, the sender's name. */
  fromSender: boolean;
  senderMatch: SenderMatch;
  /** Present if the reply states a scope that is not understood. Only the key mail has such a review, and it counts for no patch. */
  scope?: 'unclear';
}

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

function toReview(trailer: ReviewTrailer, source: MailFacts, aliases: Aliases): Review {
  const senderMatch = matchSender(trailer, source, aliases);
  const hasHiddenAddress = trailer.email === null && source.from.email === null;
  const fromSender = senderMatch === 'address' || (senderMatch === 'name' && hasHiddenAddress);
  return { ...trailer, source, fromSender, senderMatch };
}

const distrust = ({ senderMatch }: Review) => SENDER_MATCHES.indexOf(senderMatch);

/** The reviews of each patch and cover, oldest first, each person's trailer once. */
export function collectReviews(
  nodes: ThreadNode[],
  seriesOf: SeriesOf,
  aliases: Aliases,
): Map<MailFacts, Review[]> {
  const targetOf = findReviewTargets(nodes, seriesOf);
  const replies = nodes.filter(({ mail }) => mail.reviews && !seriesOf(mail));
  const given = replies
    .sort((a, b) => byDate(a.mail, b.mail))
    .flatMap((node) => {
      const target = targetOf(node);
      if (!target) return [];
      return (node.mail.reviews ?? [])
        .slice(0, MAX_REVIEWS.IN_ONE_MAIL)
        .map(({ statedScope, ...trailer }) => {
          const review = toReview(trailer, node.mail, aliases);
          const mails = mailsReviewed(node.mail, target, statedScope);
          if (!mails) review.scope = 'unclear';
          return { review, mails: mails ?? [target.series.key] };
        });
    });
  const order = new Map(given.map(({ review }, at) => [review, at]));

  const reviews = new Map<MailFacts, Map<string, Review>>();
  // The reviewer's own word counts for more than someone else's report of it, and is never crowded out by one.
  for (const { review, mails } of given.sort((a, b) => distrust(a.review) - distrust(b.review))) {
    const key = `${review.key} ${aliases.personOf(identityOf(review) ?? '')} ${review.scope}`;
    for (const mail of mails) {
      const byTrailer = reviews.get(mail) ?? new Map<string, Review>();
      reviews.set(mail, byTrailer);
      if (!byTrailer.has(key) && byTrailer.size < MAX_REVIEWS.OF_ONE_PATCH) byTrailer.set(key, review);
    }
  }
  const oldestFirst = (a: Review, b: Review) => (order.get(a) ?? 0) - (order.get(b) ?? 0);
  return new Map([...reviews].map(([mail, byTrailer]) => [mail, [...byTrailer.values()].sort(oldestFirst)]));
}
