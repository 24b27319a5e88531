import { identityOf } from '../mail/person.ts';
import { byDate, type GivenReview, type Post } from './post.ts';
import type { Series } from './series.ts';
import type { ThreadNode } from './threads.ts';

export interface Review extends GivenReview {
  source: Post;
  /** False when someone gave the trailer in another's name. */
  fromSender: boolean;
}

/** The reviews of each patch and cover, oldest first, each person's trailer once. */
export function collectReviews(nodes: ThreadNode[], allSeries: Series[]): Map<Post, Review[]> {
  const coveredBy = new Map<Post, Series>();
  for (const series of allSeries) if (series.cover) coveredBy.set(series.cover, series);

  const reviewed = new Map<ThreadNode, Post | undefined>();
  for (const node of nodes) {
    const isTarget = node.post.kind === 'patch' || coveredBy.has(node.post);
    reviewed.set(node, isTarget ? node.post : node.parent ? reviewed.get(node.parent) : undefined);
  }

  const reviews = new Map<Post, Map<string, Review>>();
  for (const node of nodes.filter(({ post }) => post.reviews).sort((a, b) => byDate(a.post, b.post))) {
    const source = node.post;
    const target = reviewed.get(node);
    const series = target && coveredBy.get(target);
    // A review of the cover cannot speak for a replacement that was sent after it.
    const replacements = series?.replacements
      .map(({ post }) => post)
      .filter((post) => byDate(post, source) < 0);
    const targets = series ? [...series.positions.values(), ...(replacements ?? [])] : target ? [target] : [];
    for (const post of targets) {
      const ofPost = reviews.get(post) ?? new Map<string, Review>();
      reviews.set(post, ofPost);
      for (const given of source.reviews ?? []) {
        const key = `${given.key} ${identityOf(given)}`;
        const fromSender = identityOf(given) === identityOf(source.from);
        if (!ofPost.has(key)) ofPost.set(key, { ...given, source, fromSender });
      }
    }
  }
  return new Map([...reviews].map(([post, ofPost]) => [post, [...ofPost.values()]]));
}
