import { isSamePerson } from '../mail/person.ts';
import type { ProposalPost } from './mail-facts.ts';
import type { Series } from './series.ts';
import { changeSimilarity, countShared, plainTitle } from '../patch/similarity.ts';

const SIMILAR_CHANGE = 0.3;

/** The position in `series` of the patch that `post` is a new version of. */
function replacedPosition(series: Series, post: ProposalPost, piece: Series): number | undefined {
  const { title, index, total, version, files, sketch } = post.proposal;
  const isLater = (version ?? 1) > (series.version ?? 1);
  const isSimilar = (old: ProposalPost) => changeSimilarity(sketch, old.proposal.sketch) >= SIMILAR_CHANGE;
  const isOwn = (old: ProposalPost) =>
    series.sender === piece.sender ||
    [old.from, old.proposal.author].some((each) => isSamePerson(each, post.from));
  const answered = series.replacements.findLast((each) => each.post === piece.answers);
  const patches = [
    ...series.positions,
    ...(answered ? [[answered.position, answered.post] as const] : []),
  ].filter(([at, old]) => at > 0 && (old.date ?? 0) <= (post.date ?? 0) && isOwn(old));
  const findPatch = (test: (old: ProposalPost, at: number) => boolean) =>
    patches.find(([at, old]) => test(old, at))?.[0];

  return (
    // Under "Re:" the title is the parent's, even when the diff is only a fix on top of it.
    findPatch(
      (old) =>
        plainTitle(old.proposal.title) === plainTitle(title) && (!piece.borrowsSubject || isSimilar(old)),
    ) ??
    findPatch((old, at) => {
      if (piece.borrowsSubject || countShared(files, old.proposal.files) === 0) return false;
      return total === series.total ? at === index : old === piece.answers && (isLater || isSimilar(old));
    })
  );
}

/** A few patches with no cover. More than that, from the first on, is a new version of the whole series. */
function isPartial(piece: Series, series: Series): boolean {
  const { cover, positions } = piece;
  if (cover) return false;
  if (positions.size === 1) return true;
  return !piece.isComplete && (!positions.has(1) || positions.size * 2 <= series.positions.size);
}

/** Moves a new version of one patch, sent in reply to its series, into that series. */
export function absorbReplacements(inDateOrder: Series[]): Series[] {
  const discussedUnder = new Map<ProposalPost, Series>();
  return inDateOrder.filter((piece) => {
    const posts = [...piece.positions.values()];
    const series = piece.answers && discussedUnder.get(piece.answers);
    const mayReplace = series && (series.total ?? 1) > 1 && isPartial(piece, series);
    const found = posts.flatMap((post) => {
      const position = mayReplace ? replacedPosition(series, post, piece) : undefined;
      return position === undefined ? [] : [{ position, post }];
    });
    const home = series && found.length === posts.length ? series : piece;
    if (home !== piece) home.replacements.push(...found);
    // A fix offered in a reply does not end the discussion of the series above it.
    for (const post of posts) discussedUnder.set(post, series && piece.borrowsSubject ? series : home);
    return home === piece;
  });
}
