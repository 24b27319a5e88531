import { identityOf } from '../mail/person.ts';
import { parseSubject } from '../patch/subject.ts';
import { isInSending } from './group-series.ts';
import { byDate, senderOf, type GivenReview, type Post } from './post.ts';
import type { Series } from './series.ts';
import { plainTitle } from './similarity.ts';
import type { ThreadNode } from './threads.ts';

export interface Review extends GivenReview {
  source: Post;
  /** False when someone gave the trailer in another's name. */
  fromSender: boolean;
}

type SeriesOf = (post: Post) => Series | undefined;

/** A mail whose replies can review a series or one of its patches. */
interface Reviewable {
  post: Post;
  series: Series;
}

/** Some send their cover under a bare title, with no "[PATCH 0/5]". */
function seriesIntroducedBy({ post, children }: ThreadNode, seriesOf: SeriesOf): Series | undefined {
  if (post.kind !== 'other') return undefined;
  return children
    .map((child) => seriesOf(child.post))
    .find(
      (series) =>
        series?.isNumbered && !series.cover && series.sender === senderOf(post) && isInSending(series, post),
    );
}

/**
 * The patch or cover that a reply is about: the nearest one above it, unless its subject names
 * another patch, as when the patch that it answers never reached the list.
 */
function targetOf(reply: Post, { post: above, series }: Reviewable): Post | undefined {
  const { index, title } = parseSubject(reply.subject ?? '');
  const isNamed = (post?: Post) => post?.proposal && plainTitle(post.proposal.title) === plainTitle(title);
  if (!index || index === above.proposal?.index || (above.kind === 'patch' && isNamed(above))) return above;
  const named = series.positions.get(index);
  return isNamed(named) ? named : undefined;
}

/** A review of the cover cannot speak for a replacement that was sent after it. */
function coveredBy(reply: Post, series: Series): Post[] {
  const replacements = series.replacements.map(({ post }) => post).filter((post) => byDate(post, reply) < 0);
  return [...series.positions.values(), ...replacements];
}

/** The reviews of each patch and cover, oldest first, each person's trailer once. */
export function collectReviews(nodes: ThreadNode[], seriesOf: SeriesOf): Map<Post, Review[]> {
  const nearest = new Map<ThreadNode | null, Reviewable | undefined>();
  for (const node of nodes) {
    const series = seriesOf(node.post) ?? seriesIntroducedBy(node, seriesOf);
    nearest.set(node, series ? { post: node.post, series } : nearest.get(node.parent));
  }

  const reviews = new Map<Post, Map<string, Review>>();
  const replies = nodes.filter(({ post }) => post.reviews && !seriesOf(post));
  for (const node of replies.sort((a, b) => byDate(a.post, b.post))) {
    const [source, above] = [node.post, nearest.get(node)];
    const target = above && targetOf(source, above);
    if (!target) continue;
    for (const post of target.kind === 'patch' ? [target] : coveredBy(source, above.series)) {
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
