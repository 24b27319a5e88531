import { identityOf } from '../mail/person.ts';
import { byDate, type ReviewTrailer, type MailFacts } from './mail-facts.ts';
import { findReviewTargets, type SeriesOf } from './review-targets.ts';
import type { Series } from './series.ts';
import type { ThreadNode } from './threads.ts';

export interface Review extends ReviewTrailer {
  source: MailFacts;
  /** False when someone gave the trailer in another's name. */
  fromSender: boolean;
}

/** A review of the cover cannot speak for a replacement that was sent after it. */
function mailsReviewedWithCover(reply: MailFacts, series: Series): MailFacts[] {
  const replacements = series.replacements.map(({ mail }) => mail).filter((mail) => byDate(mail, reply) < 0);
  return [...series.positions.values(), ...replacements];
}

/** The reviews of each patch and cover, oldest first, each person's trailer once. */
export function collectReviews(nodes: ThreadNode[], seriesOf: SeriesOf): Map<MailFacts, Review[]> {
  const targetOf = findReviewTargets(nodes, seriesOf);
  const reviews = new Map<MailFacts, Map<string, Review>>();
  const replies = nodes.filter(({ mail }) => mail.reviews && !seriesOf(mail));
  for (const node of replies.sort((a, b) => byDate(a.mail, b.mail))) {
    const [source, target] = [node.mail, targetOf(node)];
    if (!target) continue;
    for (const mail of target.patch ? [target.patch] : mailsReviewedWithCover(source, target.series)) {
      const byTrailer = reviews.get(mail) ?? new Map<string, Review>();
      reviews.set(mail, byTrailer);
      for (const trailer of source.reviews ?? []) {
        const key = `${trailer.key} ${identityOf(trailer)}`;
        const fromSender = identityOf(trailer) === identityOf(source.from);
        const known = byTrailer.get(key);
        // The reviewer's own word counts for more than someone else's report of it.
        if (!known || (fromSender && !known.fromSender))
          byTrailer.set(key, { ...trailer, source, fromSender });
      }
    }
  }
  return new Map([...reviews].map(([mail, byTrailer]) => [mail, [...byTrailer.values()]]));
}
