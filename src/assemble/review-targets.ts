import { parseSubject } from '../patch/subject.ts';
import { wasSentWith } from './group-series.ts';
import { originOf, type MailFacts } from './mail-facts.ts';
import type { Series } from './series.ts';
import { normaliseTitle } from '../patch/similarity.ts';
import type { ThreadNode } from './threads.ts';

export type SeriesOf = (mail: MailFacts) => Series | undefined;

/** What a reply is about: one patch, or the whole series when there is none. */
export interface ReviewTarget {
  series: Series;
  patch?: MailFacts;
}

interface SeriesMailAbove {
  mail: MailFacts;
  series: Series;
  /** A mail on the way up is missing, and may have been another patch. */
  isAcrossGap: boolean;
}

/** Some people send their cover under a bare title, with no "[PATCH 0/5]". */
function seriesIntroducedBy({ mail, children }: ThreadNode, seriesOf: SeriesOf): Series | undefined {
  if (mail.kind !== 'other') return undefined;
  return children
    .map((child) => seriesOf(child.mail))
    .find(
      (series) =>
        series?.isNumbered && !series.cover && series.sender === originOf(mail) && wasSentWith(series, mail),
    );
}

/** A reply is about the nearest patch or cover above it, unless its subject names another. */
function targetUnder(
  reply: MailFacts,
  { mail: above, series, isAcrossGap }: SeriesMailAbove,
): ReviewTarget | undefined {
  const { index, title, version } = parseSubject(reply.subject ?? '');
  const isNamed = (mail?: MailFacts) =>
    mail?.seriesPart && normaliseTitle(mail.seriesPart.title) === normaliseTitle(title);
  if (isAcrossGap) {
    const isOtherVersion = version !== null && version !== (above.seriesPart?.version ?? series.version ?? 1);
    const isOtherPatch = !index && /\bPATCH/.test(reply.subject ?? '') && !isNamed(above);
    if (isOtherVersion || isOtherPatch) return undefined;
  }
  if (!index || index === above.seriesPart?.index || (above.kind === 'patch' && isNamed(above)))
    return above.kind === 'patch' ? { series, patch: above } : { series };
  const named = series.positions.get(index);
  return named && isNamed(named) ? { series, patch: named } : undefined;
}

/** A cover can go to other lists than its patches, while its replies go to all. */
function targetOfLostCover(reply: MailFacts, byLostCover: Map<string, Series[]>): ReviewTarget | undefined {
  const claimants = byLostCover.get(reply.references.findLast((id) => byLostCover.has(id)) ?? '');
  if (!claimants) return undefined;
  const { index, total, version } = parseSubject(reply.subject ?? '');
  const fitting = claimants.filter(
    (series) => index === 0 && total === series.total && (version ?? 1) === (series.version ?? 1),
  );
  const series = fitting.at(-1);
  // When two people's patches claim the cover, nothing tells whose were reviewed.
  return series && fitting.every(({ sender }) => sender === series.sender) ? { series } : undefined;
}

/** Returns a function that tells what each reply among these mails is about. */
export function findReviewTargets(
  nodes: ThreadNode[],
  seriesOf: SeriesOf,
): (reply: ThreadNode) => ReviewTarget | undefined {
  const nearest = new Map<ThreadNode | null, SeriesMailAbove | undefined>();
  const byLostCover = new Map<string, Series[]>();
  for (const node of nodes) {
    const { mail, parent } = node;
    // A reply to a notice is about the patch that the notice answers.
    const repeatsPatchAbove = mail.seriesPart?.isNotice && nearest.get(parent)?.mail.kind === 'patch';
    const series = repeatsPatchAbove ? undefined : (seriesOf(mail) ?? seriesIntroducedBy(node, seriesOf));
    const above = series ? { mail, series, isAcrossGap: false } : nearest.get(parent);
    const parentId = mail.references.at(-1);
    const lacksParent = parentId !== undefined && parentId !== parent?.mail.messageId;
    nearest.set(node, above && !series && lacksParent ? { ...above, isAcrossGap: true } : above);
    if (lacksParent && series?.isNumbered && series.key === mail && !series.cover) {
      const claimants = byLostCover.get(parentId) ?? [];
      claimants.push(series);
      byLostCover.set(parentId, claimants);
    }
  }
  return (node) => {
    const above = nearest.get(node);
    return (above && targetUnder(node.mail, above)) ?? targetOfLostCover(node.mail, byLostCover);
  };
}
