import type { Aliases } from './aliases.ts';
import { originOf, type SeriesMail } from './mail-facts.ts';
import type { Series } from './series.ts';
import { changeSimilarity, countShared, normaliseTitle } from '../patch/similarity.ts';
import { REPLACEMENT } from './thresholds.ts';

/** The position in `series` of the patch that `mail` is a new version of. */
function replacedPosition(
  series: Series,
  mail: SeriesMail,
  piece: Series,
  aliases: Aliases,
): number | undefined {
  const { title, index, total, version, files, sketch, isNewVersion } = mail.seriesPart;
  const hasHigherVersion = (version ?? 1) > (series.version ?? 1);
  const isSimilar = (old: SeriesMail) => changeSimilarity(sketch, old.seriesPart.sketch) >= REPLACEMENT.LINES;
  // The series' sender named the author of each patch. A display name is never enough, since anyone can use it.
  const isBySamePerson = ({ seriesPart: { author } }: SeriesMail) =>
    aliases.haveSameSender(series.first, mail) ||
    (author.email !== null && aliases.personOf(author.email) === aliases.personOf(originOf(mail)));
  const answered = series.replacements.findLast((each) => each.mail === piece.inReplyTo);
  const patches = [
    ...series.positions,
    ...(answered ? [[answered.position, answered.mail] as const] : []),
  ].filter(([at, old]) => at > 0 && (old.date ?? 0) <= (mail.date ?? 0) && isBySamePerson(old));
  const findPatch = (test: (old: SeriesMail, at: number) => boolean) =>
    patches.find(([at, old]) => test(old, at))?.[0];

  return (
    // Under "Re:" the title is the parent's, even when the diff is only a fix on top of it.
    findPatch(
      (old) =>
        normaliseTitle(old.seriesPart.title) === normaliseTitle(title) &&
        (!piece.borrowsSubject || isSimilar(old)),
    ) ??
    findPatch((old, at) => {
      if (isNewVersion && old === piece.inReplyTo && isSimilar(old)) return true;
      if (piece.borrowsSubject || countShared(files, old.seriesPart.files) === 0) return false;
      return total === series.total
        ? at === index
        : old === piece.inReplyTo && (hasHigherVersion || isSimilar(old));
    })
  );
}

/** Whether a piece is a few patches with no cover, rather than a new version of the whole series. */
function resendsOnlySomePatches(piece: Series, series: Series): boolean {
  const { cover, positions } = piece;
  if (cover || piece.first.seriesPart.isNotice || piece.first.seriesPart.isIgnored) return false;
  if (piece.first.seriesPart.commits && piece.first.seriesPart.total === null) return false;
  if (positions.size === 1) return true;
  return (
    !piece.isComplete &&
    (!positions.has(1) || positions.size <= series.positions.size * REPLACEMENT.MAX_PATCHES)
  );
}

/** Moves a new version of one patch, sent in reply to its series, into that series. */
export function absorbReplacements(inDateOrder: Series[], aliases: Aliases): Series[] {
  const discussedUnder = new Map<SeriesMail, Series>();
  return inDateOrder.filter((piece) => {
    const mails = [...piece.positions.values()];
    const series = piece.inReplyTo && discussedUnder.get(piece.inReplyTo);
    const mayReplace = series && (series.total ?? 1) > 1 && resendsOnlySomePatches(piece, series);
    const found = mails.flatMap((mail) => {
      const position = mayReplace ? replacedPosition(series, mail, piece, aliases) : undefined;
      return position === undefined ? [] : [{ position, mail }];
    });
    const owner = series && found.length === mails.length ? series : piece;
    if (owner !== piece) owner.replacements.push(...found);
    // A fix offered in a reply does not end the discussion of the series above it.
    for (const mail of mails) discussedUnder.set(mail, series && piece.borrowsSubject ? series : owner);
    return owner === piece;
  });
}
