import type { ProposalPost } from './post.ts';
import type { Series } from './series.ts';
import { changeSimilarity, countShared, plainTitle } from './similarity.ts';

const SIMILAR_CHANGE = 0.3;

/** The position in `series` of the patch that `post` is a new version of. */
function replacedPosition(series: Series, post: ProposalPost, answered: ProposalPost): number | undefined {
  const { title, index, total, version, files, sketch, sentAsReply } = post.proposal;
  const isLater = (version ?? 1) > (series.version ?? 1);
  const isSimilar = (old: ProposalPost) => changeSimilarity(sketch, old.proposal.sketch) >= SIMILAR_CHANGE;
  const patches = [...series.positions].filter(([at, old]) => at > 0 && (old.date ?? 0) <= (post.date ?? 0));
  const findPatch = (test: (old: ProposalPost, at: number) => boolean) =>
    patches.find(([at, old]) => test(old, at))?.[0];

  return (
    // Under "Re:" the title is the parent's, even when the diff is only a fix on top of it.
    findPatch(
      (old) => plainTitle(old.proposal.title) === plainTitle(title) && (!sentAsReply || isSimilar(old)),
    ) ??
    findPatch((old, at) => {
      if (sentAsReply || countShared(files, old.proposal.files) === 0) return false;
      return total === series.total ? at === index : old === answered && (isLater || isSimilar(old));
    })
  );
}

/** A few patches with no cover. More than that is a new version of the whole series. */
function isPartial(piece: Series, series: Series): boolean {
  if (piece.cover) return false;
  return (
    piece.positions.size === 1 || (!piece.isComplete && piece.positions.size * 2 <= series.positions.size)
  );
}

/** Moves a new version of one patch, sent in reply to its series, into that series. */
export function absorbReplacements(inDateOrder: Series[]): Series[] {
  const seriesOf = new Map<ProposalPost, Series>();
  return inDateOrder.filter((piece) => {
    const { answers } = piece;
    const posts = [...piece.positions.values()];
    const series = answers && seriesOf.get(answers);
    const mayReplace =
      series && series.sender === piece.sender && (series.total ?? 1) > 1 && isPartial(piece, series);
    const found = posts.flatMap((post) => {
      const position = mayReplace ? replacedPosition(series, post, answers) : undefined;
      return position === undefined ? [] : [{ position, post }];
    });
    const home = series && found.length === posts.length ? series : piece;
    if (home !== piece) home.replacements.push(...found);
    for (const post of posts) seriesOf.set(post, home);
    return home === piece;
  });
}
