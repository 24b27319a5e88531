import { identityOf } from '../mail/person.ts';
import { parseSubject } from '../patch/subject.ts';
import { byDate, isProposal, type GivenReview, type Post, type ProposalPost } from './post.ts';
import type { Series } from './series.ts';
import { plainTitle } from './similarity.ts';
import type { ThreadNode } from './threads.ts';

export interface Review extends GivenReview {
  source: Post;
  /** False when someone gave the trailer in another's name. */
  fromSender: boolean;
}

/**
 * The patch or cover that a reply is about: the nearest one above it, unless its subject names
 * another patch, as when the patch that it answers never reached the list.
 */
function targetOf(reply: Post, above: ProposalPost, series: Series): ProposalPost | undefined {
  const { index, title } = parseSubject(reply.subject ?? '');
  const isNamed = (post?: ProposalPost) => post && plainTitle(post.proposal.title) === plainTitle(title);
  if (!index || index === above.proposal.index || (above.kind === 'patch' && isNamed(above))) return above;
  const named = series.positions.get(index);
  return isNamed(named) ? named : undefined;
}

/** A review of the cover cannot speak for a replacement that was sent after it. */
function coveredBy(reply: Post, series: Series): Post[] {
  const replacements = series.replacements.map(({ post }) => post).filter((post) => byDate(post, reply) < 0);
  return [...series.positions.values(), ...replacements];
}

/** The reviews of each patch and cover, oldest first, each person's trailer once. */
export function collectReviews(
  nodes: ThreadNode[],
  seriesOf: (post: Post) => Series | undefined,
): Map<Post, Review[]> {
  const nearest = new Map<ThreadNode | null, ProposalPost | undefined>();
  for (const node of nodes) {
    nearest.set(node, isProposal(node.post) && seriesOf(node.post) ? node.post : nearest.get(node.parent));
  }

  const reviews = new Map<Post, Map<string, Review>>();
  const replies = nodes.filter(({ post }) => post.reviews && !seriesOf(post));
  for (const node of replies.sort((a, b) => byDate(a.post, b.post))) {
    const [source, above] = [node.post, nearest.get(node)];
    const series = above && seriesOf(above);
    const target = series && targetOf(source, above, series);
    if (!target) continue;
    for (const post of target === series.cover ? coveredBy(source, series) : [target]) {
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
