import { isSamePerson } from '../mail/person.ts';
import type { SeriesMail } from './mail-facts.ts';
import type { Series } from './series.ts';
import { changeSimilarity, countShared, normaliseTitle } from '../patch/similarity.ts';

const SIMILAR_CHANGE = 0.3;

/** The position in `series` of the patch that `mail` is a new version of. */
function replacedPosition(series: Series, mail: SeriesMail, piece: Series): number | undefined {
  const { title, index, total, version, files, sketch } = mail.seriesPart;
  const isLater = (version ?? 1) > (series.version ?? 1);
  const isSimilar = (old: SeriesMail) => changeSimilarity(sketch, old.seriesPart.sketch) >= SIMILAR_CHANGE;
  const isOwn = (old: SeriesMail) =>
    series.sender === piece.sender ||
    [old.from, old.seriesPart.author].some((each) => isSamePerson(each, mail.from));
  const answered = series.replacements.findLast((each) => each.mail === piece.inReplyTo);
  const patches = [
    ...series.positions,
    ...(answered ? [[answered.position, answered.mail] as const] : []),
  ].filter(([at, old]) => at > 0 && (old.date ?? 0) <= (mail.date ?? 0) && isOwn(old));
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
      if (piece.borrowsSubject || countShared(files, old.seriesPart.files) === 0) return false;
      return total === series.total ? at === index : old === piece.inReplyTo && (isLater || isSimilar(old));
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
  const discussedUnder = new Map<SeriesMail, Series>();
  return inDateOrder.filter((piece) => {
    const mails = [...piece.positions.values()];
    const series = piece.inReplyTo && discussedUnder.get(piece.inReplyTo);
    const mayReplace = series && (series.total ?? 1) > 1 && isPartial(piece, series);
    const found = mails.flatMap((mail) => {
      const position = mayReplace ? replacedPosition(series, mail, piece) : undefined;
      return position === undefined ? [] : [{ position, mail }];
    });
    const home = series && found.length === mails.length ? series : piece;
    if (home !== piece) home.replacements.push(...found);
    // A fix offered in a reply does not end the discussion of the series above it.
    for (const mail of mails) discussedUnder.set(mail, series && piece.borrowsSubject ? series : home);
    return home === piece;
  });
}
