import { groupSeries } from './group-series.ts';
import type { Post } from './mail-facts.ts';
import { profileOf, type Profile } from './series-fingerprint.ts';
import { collectReviews, type Review } from './reviews.ts';
import type { Series } from './series.ts';
import { buildThreads } from './threads.ts';

export interface Placement {
  post: Post;
  root: Post;
  series: Series | null;
  position: number | null;
  /** A later mail has taken over its position. */
  replaced: boolean;
  reviews: Review[];
}

export interface Assembly {
  placements: Placement[];
  series: { series: Series; profile: Profile }[];
}

/** Threads, series and reviews of a set of mails. The order of the set makes no difference. */
export function assemble(posts: Post[]): Assembly {
  const nodes = buildThreads(posts);
  const allSeries = groupSeries(nodes);

  const memberships = new Map<Post, Pick<Placement, 'series' | 'position' | 'replaced'>>();
  for (const series of allSeries) {
    const current = series.current();
    const originals = [...series.positions].map(([position, post]) => ({ position, post }));
    for (const { position, post } of [...originals, ...series.replacements]) {
      memberships.set(post, { series, position, replaced: current.get(position) !== post });
    }
  }
  const seriesOf = (post: Post | null) => (post && memberships.get(post)?.series) ?? undefined;
  const reviews = collectReviews(nodes, seriesOf);
  return {
    placements: nodes.map(({ post, root }) => ({
      post,
      root,
      ...(memberships.get(post) ?? { series: null, position: null, replaced: false }),
      reviews: reviews.get(post) ?? [],
    })),
    series: allSeries.map((series) => ({ series, profile: profileOf(series, seriesOf(series.answers)) })),
  };
}
