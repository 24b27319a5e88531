// Which mails of a series a review is credited to.
import { isWholeSeries, type Position, type Range } from '../patch/patch-selection.ts';
import type { StatedScope } from '../patch/review-scope.ts';
import { wasSentBy, type MailFacts } from './mail-facts.ts';
import type { ReviewTarget } from './review-targets.ts';
import type { Series } from './series.ts';
import { WINDOW_MS } from './thresholds.ts';

/** A patch that is sent again on its own, without threading, follows its series within this time. */
export const FOLLOW_UP_WINDOW_MS = 4 * WINDOW_MS.UNTHREADED;

interface PlacedMail {
  position: number;
  mail: MailFacts;
}

const placedMails = (series: Series) => [...series.positions].map(([position, mail]) => ({ position, mail }));

/** A review cannot speak for a patch that was sent after it. */
function mailsSeenBy(reply: MailFacts, series: Series): PlacedMail[] {
  // These do not depend on the reviewer's clock, or on a list that passed a large patch on late.
  const burstEnd = series.start + WINDOW_MS.ONE_BURST + series.positions.size * 1000;
  const isInBurst = ({ date }: MailFacts) => (date ?? 0) <= burstEnd;
  return [
    ...placedMails(series).filter(({ mail }) => isInBurst(mail) || wasSentBy(mail, reply)),
    ...series.replacements.filter(({ mail }) => wasSentBy(mail, reply) && mail.date !== reply.date),
  ];
}

/** Returns a test for the positions in these ranges, or null if the series has no such positions. */
function within(ranges: Range[], total: number, answered: number): ((position: number) => boolean) | null {
  const resolve = (at: Position) => (at === 'this' ? answered : at < 0 ? total + 1 + at : at);
  const resolved = ranges.map(([from, to]) => [resolve(from), resolve(to)] as const);
  if (resolved.some(([from, to]) => from < 1 || from > to || to > total)) return null;
  return (position) => resolved.some(([from, to]) => from <= position && position <= to);
}

/** The mails that a review is for, or null if its reply states a scope that is not understood. */
export function mailsReviewed(
  reply: MailFacts,
  { series, patch }: ReviewTarget,
  scope: StatedScope | undefined,
): MailFacts[] | null {
  const total = series.total ?? Math.max(...series.positions.keys());
  const seen = () => mailsSeenBy(reply, series);
  // Words about other patches cannot mean those of a series that has only one.
  if (scope === undefined || total <= 1) return patch ? [patch] : seen().map(({ mail }) => mail);
  if (typeof scope === 'string') return scope === 'part' && patch ? [patch] : null;
  if (scope.total !== undefined && scope.total !== total) return null;

  const answered = [...placedMails(series), ...series.replacements].find(({ mail }) => mail === patch);
  const position = answered?.position ?? 0;
  const isJustThis = scope.ranges?.every((range) => range.every((at) => at === 'this'));
  // Under a cover, "for this" is the series.
  const ranges = (isJustThis ? undefined : scope.ranges) ?? [patch ? ['this', 'this'] : [1, -1]];
  const isNamed = within(ranges, total, position);
  const isLeftOut = within('except' in scope ? scope.except : [], total, position);
  if (!isNamed || !isLeftOut) return null;

  const isCovered = (at: number) => isNamed(at) && !isLeftOut(at);
  const coversAll = Array.from({ length: total }, (_, at) => at + 1).every(isCovered);
  // At the answered position, the review is of the version that it answers.
  const others = seen().filter((each) => each.position !== answered?.position);
  return [...(answered ? [answered] : []), ...others]
    .filter((each) => coversAll || isCovered(each.position))
    .map(({ mail }) => mail);
}

/** A lone "v3 5/5" that follows its sender's whole v3 of five is a series apart, but to a reviewer they are one. */
export function mailsOfSeriesFollowed(
  { series }: ReviewTarget,
  scope: StatedScope | undefined,
  seriesOfSender: (sender: string) => Series[],
): MailFacts[] {
  const { version, total } = series.first.seriesPart;
  if (typeof scope !== 'object' || 'except' in scope || !isWholeSeries(scope) || scope.total) return [];
  if (series.positions.size > 1 || (version ?? 1) === 1 || (total ?? 1) === 1) return [];
  const [followed, rival] = seriesOfSender(series.sender).filter(({ first, missing }) => {
    const gap = (series.first.date ?? 0) - (first.date ?? 0);
    const isAlike = first.seriesPart.version === version && first.seriesPart.total === total;
    return isAlike && gap > 0 && gap <= FOLLOW_UP_WINDOW_MS && missing.length === 0;
  });
  return followed && !rival ? [...followed.positions.values()] : [];
}
