import { parseSubject } from '../patch/subject.ts';
import { isInSending } from './group-series.ts';
import { senderOf, type Post } from './mail-facts.ts';
import type { Series } from './series.ts';
import { plainTitle } from '../patch/similarity.ts';
import type { ThreadNode } from './threads.ts';

export type SeriesOf = (post: Post) => Series | undefined;

/** What a reply is about: one patch, or the whole series when there is none. */
export interface Target {
  series: Series;
  patch?: Post;
}

interface Above {
  post: Post;
  series: Series;
  /** A mail on the way up is missing, and may have been another patch. */
  isAcrossGap: boolean;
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

/** The nearest patch or cover above, unless the subject names another that never reached the list. */
function targetUnder(reply: Post, { post: above, series, isAcrossGap }: Above): Target | undefined {
  const { index, title, version } = parseSubject(reply.subject ?? '');
  const isNamed = (post?: Post) => post?.proposal && plainTitle(post.proposal.title) === plainTitle(title);
  if (isAcrossGap) {
    const isOtherVersion = version !== null && version !== (above.proposal?.version ?? series.version ?? 1);
    const isOtherPatch = !index && /\bPATCH/.test(reply.subject ?? '') && !isNamed(above);
    if (isOtherVersion || isOtherPatch) return undefined;
  }
  if (!index || index === above.proposal?.index || (above.kind === 'patch' && isNamed(above)))
    return above.kind === 'patch' ? { series, patch: above } : { series };
  const named = series.positions.get(index);
  return named && isNamed(named) ? { series, patch: named } : undefined;
}

/** A cover can go to other lists than its patches, while its replies go to all. */
function targetOfLostCover(reply: Post, byLostCover: Map<string, Series>): Target | undefined {
  const series = byLostCover.get(reply.references.findLast((id) => byLostCover.has(id)) ?? '');
  if (!series) return undefined;
  const { index, total, version } = parseSubject(reply.subject ?? '');
  const isCover = index === 0 && total === series.total && (version ?? 1) === (series.version ?? 1);
  return isCover ? { series } : undefined;
}

/** Returns a way to tell what each reply among these mails is about. */
export function findTargets(
  nodes: ThreadNode[],
  seriesOf: SeriesOf,
): (reply: ThreadNode) => Target | undefined {
  const nearest = new Map<ThreadNode | null, Above | undefined>();
  const byLostCover = new Map<string, Series>();
  for (const node of nodes) {
    const { post, parent } = node;
    const series = seriesOf(post) ?? seriesIntroducedBy(node, seriesOf);
    const above = series ? { post, series, isAcrossGap: false } : nearest.get(parent);
    const parentId = post.references.at(-1);
    const lacksParent = parentId !== undefined && parentId !== parent?.post.messageId;
    nearest.set(node, above && !series && lacksParent ? { ...above, isAcrossGap: true } : above);
    if (lacksParent && series?.isNumbered && series.key === post && !series.cover)
      byLostCover.set(parentId, series);
  }
  return (node) => {
    const above = nearest.get(node);
    return (above && targetUnder(node.post, above)) ?? targetOfLostCover(node.post, byLostCover);
  };
}
