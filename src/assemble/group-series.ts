import type { Aliases } from './aliases.ts';
import { branchOf, byDate, isSeriesMail, originOf, type MailFacts, type SeriesMail } from './mail-facts.ts';
import { absorbReplacements } from './replacements.ts';
import { positionOf, Series } from './series.ts';
import type { ThreadNode } from './threads.ts';
import { MAX_COMPARED, WINDOW_MS } from './thresholds.ts';

export const UNTHREADED_WINDOW_MS = WINDOW_MS.UNTHREADED;

/** Pipermail drops "Re:", so a reply that quotes nothing looks like the mail that it answers. */
function repeatsParentSubject({ mail, parent }: ThreadNode): boolean {
  return parent?.mail.subject === mail.subject && originOf(parent.mail) !== originOf(mail);
}

/** A pull request is a cover if its sender's numbered patches were sent along with it, and below it. */
function introducesPatches({ mail: pull, children }: ThreadNode): boolean {
  const sentAlong = children.filter(
    ({ mail }) =>
      originOf(mail) === originOf(pull) &&
      Math.abs((mail.date ?? 0) - (pull.date ?? 0)) <= WINDOW_MS.ONE_SENDING,
  );
  return (
    sentAlong.some(
      ({ mail: { kind, seriesPart } }) => kind === 'patch' && seriesPart?.index && !seriesPart.sentAsReply,
    ) && !sentAlong.some(({ mail }) => mail.kind === 'cover')
  );
}

function takesPart(node: ThreadNode): boolean {
  if (node.mail.kind === 'pull') return introducesPatches(node);
  return node.mail.kind === 'patch' || !repeatsParentSubject(node);
}

/** Whether a mail is close enough in time to belong to the same sending as a series. */
export function wasSentWith(series: Series, { date }: MailFacts): boolean {
  return Math.max(series.start - (date ?? 0), (date ?? 0) - series.end) <= WINDOW_MS.ONE_SENDING;
}

function hasRoomFor(series: Series, mail: SeriesMail): boolean {
  if (!series.isNumbered || series.sender !== originOf(mail) || series.positions.has(positionOf(mail)))
    return false;
  const { version, total } = mail.seriesPart;
  return ((series.version ?? 1) === (version ?? 1) && series.total === total) || wasSentWith(series, mail);
}

/** Parents come first, and a stray "1/1" under a cover of 16 must not take the place of "01/16". */
function inJoiningOrder(nodes: ThreadNode[]): ThreadNode[] {
  const hasOtherTotal = ({ mail, parent }: ThreadNode) =>
    Number(mail.seriesPart?.total !== parent?.mail.seriesPart?.total);
  const position = ({ mail }: ThreadNode) => mail.seriesPart?.index ?? 0;
  return nodes.toSorted(
    (a, b) =>
      a.depth - b.depth ||
      hasOtherTotal(a) - hasOtherTotal(b) ||
      (a.mail.date ?? 0) - (b.mail.date ?? 0) ||
      position(a) - position(b) ||
      byDate(a.mail, b.mail),
  );
}

/** Groups by thread: a numbered mail joins the series of the mail above it, or of a sibling. */
function groupThreaded(nodes: ThreadNode[]): Series[] {
  const all: Series[] = [];
  const seriesOf = new Map<SeriesMail, Series>();
  const nearestSeriesMail = new Map<ThreadNode, SeriesMail | null>();
  const bySiblings = new Map<string, Series[]>();

  for (const node of inJoiningOrder(nodes)) {
    const { mail, parent } = node;
    const above = (parent && nearestSeriesMail.get(parent)) ?? null;
    const isMember = isSeriesMail(mail) && takesPart(node);
    nearestSeriesMail.set(node, isMember && !mail.seriesPart.isNotice ? mail : above);
    if (!isMember) continue;

    const { version, index, total, sentAsReply } = mail.seriesPart;
    const borrowsSubject = sentAsReply || repeatsParentSubject(node);
    const siblingKey = `${originOf(mail)} ${mail.references.at(-1) ?? mail.messageId}`;
    const siblings = bySiblings.get(siblingKey) ?? [];
    const startsNewSeries = above && (mail.kind !== 'patch' || positionOf(mail) <= positionOf(above));
    const parentSeries = above && !startsNewSeries ? seriesOf.get(above) : undefined;
    const candidates = [parentSeries, ...siblings.slice(-MAX_COMPARED.OPEN_SERIES).reverse()].filter(
      (series) => series && index !== null && !borrowsSubject && hasRoomFor(series, mail),
    );
    let series =
      candidates.find((each) => each?.version === version && each.total === total) ??
      candidates.find((each) => each?.total === total) ??
      candidates.find((each) => each === parentSeries);
    if (series) series.add(mail, positionOf(mail));
    else {
      series = new Series(mail, above, borrowsSubject);
      all.push(series);
      siblings.push(series);
      bySiblings.set(siblingKey, siblings);
    }
    seriesOf.set(mail, series);
  }
  return all;
}

/** Backports to two branches are two series, and so are unversioned threads begun hours apart. */
function isOtherWork(open: Series, next: Series, gap: number): boolean {
  const [branch, nextBranch] = [branchOf(open.first), branchOf(next.first)];
  if (branch && nextBranch && branch !== nextBranch) return true;
  const hasLostCover = next.first.references.length > 0 && !next.inReplyTo;
  const isThreadedUnderCover = open.cover && open.positions.get(1)?.references.includes(open.cover.messageId);
  return gap > WINDOW_MS.ONE_SENDING && next.version === null && hasLostCover && !!isThreadedUnderCover;
}

function continues(open: Series, next: Series, gap: number): boolean {
  const versionOnCoverAlone = open.cover && next.version === null && gap <= WINDOW_MS.ONE_SENDING;
  const sameVersion = (open.version ?? 1) === (next.version ?? 1) || versionOnCoverAlone;
  return (
    !!sameVersion &&
    gap <= WINDOW_MS.UNTHREADED &&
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
    const { date, seriesPart } = piece.first;
    const canJoin = piece.isNumbered && seriesPart.total !== null && date !== null;
    const key = `${piece.sender} ${seriesPart.total}`;
    const earlier = bySenderAndTotal.get(key) ?? [];
    const gapTo = (series: Series) => sentAt(piece) - (lastPieceAt.get(series) ?? 0);
    const open =
      canJoin &&
      earlier.slice(-MAX_COMPARED.OPEN_SERIES).findLast((series) => continues(series, piece, gapTo(series)));
    lastPieceAt.set(open || piece, sentAt(piece));
    if (open) {
      for (const [position, mail] of piece.positions) open.add(mail, position);
      continue;
    }
    joined.push(piece);
    if (canJoin) earlier.push(piece);
    bySenderAndTotal.set(key, earlier);
  }
  return joined;
}

/** A patch with no number, sent along with a cover, fills the one gap in its series. */
function adoptUnnumbered(all: Series[]): Series[] {
  const byCover = new Map(all.map((series) => [series.cover, series]));
  return all.filter(({ first, inReplyTo, sender, borrowsSubject }) => {
    const series = inReplyTo && first.seriesPart.index === null && !borrowsSubject && byCover.get(inReplyTo);
    if (!series || first.seriesPart.isNotice) return true;
    if (series.sender !== sender || !wasSentWith(series, first)) return true;
    const [gap, secondGap] = series.missing;
    if (gap === undefined || secondGap !== undefined) return true;
    series.add(first, gap);
    return false;
  });
}

/** Sorts the patches and covers of threaded mails into series, oldest first. */
export function groupSeries(nodes: ThreadNode[], aliases: Aliases): Series[] {
  return absorbReplacements(adoptUnnumbered(joinUnthreaded(groupThreaded(nodes))), aliases);
}
