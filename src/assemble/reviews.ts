import { identityOf } from '../mail/person.ts';
import { byDate, type GivenReview, type Post } from './mail-facts.ts';
import { findTargets, type SeriesOf } from './review-targets.ts';
import type { Series } from './series.ts';
import type { ThreadNode } from './threads.ts';

export interface Review extends GivenReview {
  source: Post;
  /** False when someone gave the trailer in another's name. */
  fromSender: boolean;
}

/** A review of the cover cannot speak for a replacement that was sent after it. */
function coveredBy(reply: Post, series: Series): Post[] {
  const replacements = series.replacements.map(({ post }) => post).filter((post) => byDate(post, reply) < 0);
  return [...series.positions.values(), ...replacements];
}

/** The reviews of each patch and cover, oldest first, each person's trailer once. */
export function collectReviews(nodes: ThreadNode[], seriesOf: SeriesOf): Map<Post, Review[]> {
  const targetOf = findTargets(nodes, seriesOf);
  const reviews = new Map<Post, Map<string, Review>>();
  const replies = nodes.filter(({ post }) => post.reviews && !seriesOf(post));
  for (const node of replies.sort((a, b) => byDate(a.post, b.post))) {
    const [source, target] = [node.post, targetOf(node)];
    if (!target) continue;
    for (const post of target.patch ? [target.patch] : coveredBy(source, target.series)) {
      const ofPost = reviews.get(post) ?? new Map<string, Review>();
      reviews.set(post, ofPost);
      for (const given of source.reviews ?? []) {
        const key = `${given.key} ${identityOf(given)}`;
        const fromSender = identityOf(given) === identityOf(source.from);
        const known = ofPost.get(key);
        // The reviewer's own word is better than another's report of it.
        if (!known || (fromSender && !known.fromSender)) ofPost.set(key, { ...given, source, fromSender });
      }
    }
  }
  return new Map([...reviews].map(([post, ofPost]) => [post, [...ofPost.values()]]));
}
