import { byDate, isProposal, senderOf, type ProposalPost } from './post.ts';
import { absorbReplacements } from './replacements.ts';
import { positionOf, Series } from './series.ts';
import type { ThreadNode } from './threads.ts';

/** Mail sent by hand, one patch at a time, can trickle in over this long. */
export const UNTHREADED_WINDOW_MS = 12 * 3600_000;
/** Within one sending, a different version or total is a slip and not a new series. */
const ONE_SENDING_MS = 30 * 60_000;
/** Bounds the work when thousands of series answer one mail. */
const MAX_CANDIDATES = 16;

function isNumbered({ proposal }: ProposalPost): boolean {
  return proposal.index !== null && !proposal.sentAsReply;
}

/** Pipermail drops "Re:", so a reply that quotes nothing looks like the cover that it answers. */
function echoesParent({ post, parent }: ThreadNode): boolean {
  return (
    post.kind === 'cover' && parent?.post.subject === post.subject && senderOf(parent.post) !== senderOf(post)
  );
}

function hasRoomFor(series: Series, post: ProposalPost): boolean {
  if (
    !isNumbered(series.first) ||
    series.sender !== senderOf(post) ||
    series.positions.has(positionOf(post))
  ) {
    return false;
  }
  const agrees =
    (series.version ?? 1) === (post.proposal.version ?? 1) && series.total === post.proposal.total;
  const distance = Math.max(series.start - (post.date ?? 0), (post.date ?? 0) - series.end);
  return agrees || distance <= ONE_SENDING_MS;
}

/** Groups by thread: a numbered mail joins the series of the mail above it, or of a sibling. */
function groupThreaded(nodes: ThreadNode[]): Series[] {
  const all: Series[] = [];
  const seriesOf = new Map<ProposalPost, Series>();
  const proposalAbove = new Map<ThreadNode, ProposalPost | null>();
  const bySiblings = new Map<string, Series[]>();
  const position = ({ post }: ThreadNode) => post.proposal?.index ?? 0;
  const inOrder = nodes.toSorted(
    (a, b) =>
      a.depth - b.depth ||
      (a.post.date ?? 0) - (b.post.date ?? 0) ||
      position(a) - position(b) ||
      byDate(a.post, b.post),
  );

  for (const node of inOrder) {
    const { post, parent } = node;
    const above = (parent && proposalAbove.get(parent)) ?? null;
    const isMember = isProposal(post) && !echoesParent(node);
    proposalAbove.set(node, isMember ? post : above);
    if (!isMember) continue;

    const siblingKey = `${senderOf(post)} ${post.references.at(-1) ?? post.messageId}`;
    const siblings = bySiblings.get(siblingKey) ?? [];
    const opensAnew = above && (post.kind === 'cover' || positionOf(post) <= positionOf(above));
    const parentSeries = above && !opensAnew ? seriesOf.get(above) : undefined;
    const candidates = [parentSeries, ...siblings.slice(-MAX_CANDIDATES).reverse()].filter(
      (series) => series && isNumbered(post) && hasRoomFor(series, post),
    );
    const { version, total } = post.proposal;
    let series =
      candidates.find((each) => each?.version === version && each.total === total) ??
      candidates.find((each) => each?.total === total || each === parentSeries);
    if (series) series.add(post);
    else {
      series = new Series(post, above);
      all.push(series);
      siblings.push(series);
      bySiblings.set(siblingKey, siblings);
    }
    seriesOf.set(post, series);
  }
  return all;
}

function continues(open: Series, next: Series, gap: number): boolean {
  const versionOnCoverAlone = open.cover && next.version === null && gap <= ONE_SENDING_MS;
  const sameVersion = (open.version ?? 1) === (next.version ?? 1) || versionOnCoverAlone;
  return (
    !!sameVersion &&
    gap <= UNTHREADED_WINDOW_MS &&
    [...next.positions.keys()].every((at) => !open.positions.has(at))
  );
}

/** Joins the pieces of a series that was sent without threading, or with broken threading. */
function joinUnthreaded(pieces: Series[]): Series[] {
  const joined: Series[] = [];
  const bySenderAndTotal = new Map<string, Series[]>();
  const lastPieceAt = new Map<Series, number>();
  const inOrder = pieces.toSorted(
    (a, b) => a.start - b.start || positionOf(a.key) - positionOf(b.key) || byDate(a.first, b.first),
  );
  for (const piece of inOrder) {
    const isOpen = isNumbered(piece.first) && piece.total !== null && piece.first.date !== null;
    const key = `${piece.sender} ${piece.total}`;
    const earlier = bySenderAndTotal.get(key) ?? [];
    const gapTo = (series: Series) => piece.start - (lastPieceAt.get(series) ?? 0);
    const open =
      isOpen && earlier.slice(-MAX_CANDIDATES).findLast((series) => continues(series, piece, gapTo(series)));
    lastPieceAt.set(open || piece, piece.start);
    if (open) {
      for (const post of piece.positions.values()) open.add(post);
      continue;
    }
    joined.push(piece);
    if (isOpen) earlier.push(piece);
    bySenderAndTotal.set(key, earlier);
  }
  return joined;
}

export function groupSeries(nodes: ThreadNode[]): Series[] {
  return absorbReplacements(joinUnthreaded(groupThreaded(nodes)));
}
