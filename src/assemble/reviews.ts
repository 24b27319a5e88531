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
function coveredBy(reply: MailFacts, series: Series): MailFacts[] {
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
    for (const mail of target.patch ? [target.patch] : coveredBy(source, target.series)) {
      const ofMail = reviews.get(mail) ?? new Map<string, Review>();
      reviews.set(mail, ofMail);
      for (const given of source.reviews ?? []) {
        const key = `${given.key} ${identityOf(given)}`;
        const fromSender = identityOf(given) === identityOf(source.from);
        const known = ofMail.get(key);
        // The reviewer's own word is better than another's report of it.
        if (!known || (fromSender && !known.fromSender)) ofMail.set(key, { ...given, source, fromSender });
      }
    }
  }
  return new Map([...reviews].map(([mail, ofMail]) => [mail, [...ofMail.values()]]));
}
