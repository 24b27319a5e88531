import { branchOf, byDate, isProposal, senderOf, type Post, type ProposalPost } from './mail-facts.ts';
import { absorbReplacements } from './replacements.ts';
import { positionOf, Series } from './series.ts';
import type { ThreadNode } from './threads.ts';

/** Mail sent by hand, one patch at a time, can trickle in over this long. */
export const UNTHREADED_WINDOW_MS = 12 * 3600_000;
/** Within one sending, a different version or total is a slip and not a new series. */
const ONE_SENDING_MS = 30 * 60_000;
/** Bounds the work when thousands of series answer one mail. */
const MAX_CANDIDATES = 16;

/** Pipermail drops "Re:", so a reply that quotes nothing looks like the mail that it answers. */
function echoesParent({ post, parent }: ThreadNode): boolean {
  return parent?.post.subject === post.subject && senderOf(parent.post) !== senderOf(post);
}

export function isInSending(series: Series, { date }: Post): boolean {
  return Math.max(series.start - (date ?? 0), (date ?? 0) - series.end) <= ONE_SENDING_MS;
}

function hasRoomFor(series: Series, post: ProposalPost): boolean {
  if (!series.isNumbered || series.sender !== senderOf(post) || series.positions.has(positionOf(post)))
    return false;
  const { version, total } = post.proposal;
  return ((series.version ?? 1) === (version ?? 1) && series.total === total) || isInSending(series, post);
}

/** Parents first. A stray "1/1" under a cover of 16 must not take the place of "01/16". */
function inJoiningOrder(nodes: ThreadNode[]): ThreadNode[] {
  const strays = ({ post, parent }: ThreadNode) =>
    Number(post.proposal?.total !== parent?.post.proposal?.total);
  const position = ({ post }: ThreadNode) => post.proposal?.index ?? 0;
  return nodes.toSorted(
    (a, b) =>
      a.depth - b.depth ||
      strays(a) - strays(b) ||
      (a.post.date ?? 0) - (b.post.date ?? 0) ||
      position(a) - position(b) ||
      byDate(a.post, b.post),
  );
}

/** Groups by thread: a numbered mail joins the series of the mail above it, or of a sibling. */
function groupThreaded(nodes: ThreadNode[]): Series[] {
  const all: Series[] = [];
  const seriesOf = new Map<ProposalPost, Series>();
  const proposalAbove = new Map<ThreadNode, ProposalPost | null>();
  const bySiblings = new Map<string, Series[]>();

  for (const node of inJoiningOrder(nodes)) {
    const { post, parent } = node;
    const above = (parent && proposalAbove.get(parent)) ?? null;
    const isMember = isProposal(post) && !(post.kind === 'cover' && echoesParent(node));
    proposalAbove.set(node, isMember ? post : above);
    if (!isMember) continue;

    const { version, index, total, sentAsReply } = post.proposal;
    const borrowsSubject = sentAsReply || echoesParent(node);
    const siblingKey = `${senderOf(post)} ${post.references.at(-1) ?? post.messageId}`;
    const siblings = bySiblings.get(siblingKey) ?? [];
    const opensAnew = above && (post.kind === 'cover' || positionOf(post) <= positionOf(above));
    const parentSeries = above && !opensAnew ? seriesOf.get(above) : undefined;
    const candidates = [parentSeries, ...siblings.slice(-MAX_CANDIDATES).reverse()].filter(
      (series) => series && index !== null && !borrowsSubject && hasRoomFor(series, post),
    );
    let series =
      candidates.find((each) => each?.version === version && each.total === total) ??
      candidates.find((each) => each?.total === total) ??
      candidates.find((each) => each === parentSeries);
    if (series) series.add(post, positionOf(post));
    else {
      series = new Series(post, above, borrowsSubject);
      all.push(series);
      siblings.push(series);
      bySiblings.set(siblingKey, siblings);
    }
    seriesOf.set(post, series);
  }
  return all;
}

/** Backports to two branches are two series, and so are unversioned threads begun hours apart. */
function isOtherWork(open: Series, next: Series, gap: number): boolean {
  const [branch, nextBranch] = [branchOf(open.first), branchOf(next.first)];
  if (branch && nextBranch && branch !== nextBranch) return true;
  const hasLostCover = next.first.references.length > 0 && !next.answers;
  const isThreadedUnderCover = open.cover && open.positions.get(1)?.references.includes(open.cover.messageId);
  return gap > ONE_SENDING_MS && next.version === null && hasLostCover && !!isThreadedUnderCover;
}

function continues(open: Series, next: Series, gap: number): boolean {
  const versionOnCoverAlone = open.cover && next.version === null && gap <= ONE_SENDING_MS;
  const sameVersion = (open.version ?? 1) === (next.version ?? 1) || versionOnCoverAlone;
  return (
    !!sameVersion &&
    gap <= UNTHREADED_WINDOW_MS &&
    !isOtherWork(open, next, gap) &&
    [...next.positions.keys()].every((at) => !open.positions.has(at))
  );
}

/**
 * Joins the pieces of a series that was sent without threading, or with broken threading. It goes by
 * the sender, total and date of each piece's first mail, which is how the store finds the pieces.
 */
function joinUnthreaded(pieces: Series[]): Series[] {
  const joined: Series[] = [];
  const bySenderAndTotal = new Map<string, Series[]>();
  const lastPieceAt = new Map<Series, number>();
  const sentAt = ({ first }: Series) => first.date ?? 0;
  const inOrder = pieces.toSorted(
    (a, b) => sentAt(a) - sentAt(b) || positionOf(a.key) - positionOf(b.key) || byDate(a.first, b.first),
  );
  for (const piece of inOrder) {
    const { date, proposal } = piece.first;
    const isOpen = piece.isNumbered && proposal.total !== null && date !== null;
    const key = `${piece.sender} ${proposal.total}`;
    const earlier = bySenderAndTotal.get(key) ?? [];
    const gapTo = (series: Series) => sentAt(piece) - (lastPieceAt.get(series) ?? 0);
    const open =
      isOpen && earlier.slice(-MAX_CANDIDATES).findLast((series) => continues(series, piece, gapTo(series)));
    lastPieceAt.set(open || piece, sentAt(piece));
    if (open) {
      for (const [position, post] of piece.positions) open.add(post, position);
      continue;
    }
    joined.push(piece);
    if (isOpen) earlier.push(piece);
    bySenderAndTotal.set(key, earlier);
  }
  return joined;
}

/** A patch with no number, sent along with a cover, fills the one gap in its series. */
function adoptUnnumbered(all: Series[]): Series[] {
  const coveredBy = new Map(all.map((series) => [series.cover, series]));
  return all.filter(({ first, answers, sender, borrowsSubject }) => {
    const series = answers && first.proposal.index === null && !borrowsSubject && coveredBy.get(answers);
    if (!series || series.sender !== sender || !isInSending(series, first)) return true;
    const [gap, secondGap] = series.missing;
    if (gap === undefined || secondGap !== undefined) return true;
    series.add(first, gap);
    return false;
  });
}

export function groupSeries(nodes: ThreadNode[]): Series[] {
  return absorbReplacements(adoptUnnumbered(joinUnthreaded(groupThreaded(nodes))));
}
