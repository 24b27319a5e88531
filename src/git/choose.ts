// Chooses landings among matches. The result depends only on the matches, and not on the order in which they came.
import { group } from 'd3-array';
import { OVERTAKEN_MATCH, type Match } from './match.ts';
import type { MailMatch } from './parts.ts';
import { REWORKED, SENT_TOGETHER_MS } from './thresholds.ts';

export interface Candidate extends MailMatch {
  commit_id: number;
  hash: string;
  committed: number;
  message: number;
  message_id: string;
  /** The mail's date. */
  date: number;
  sender: string;
  series: number | null;
}

/** On a tie the later patch wins, since a patch is sent again when the first was not taken. */
function closestFirst(a: Candidate, b: Candidate): number {
  return (
    b.closeness - a.closeness ||
    b.date - a.date ||
    a.committed - b.committed ||
    (`${a.message_id} ${a.hash}` > `${b.message_id} ${b.hash}` ? -1 : 1)
  );
}

/** The share of a match's common lines that none of the others accounts for. */
function ownShare({ overlap }: Candidate, others: Candidate[]): number {
  if (!overlap || others.some((other) => !other.overlap || other.similarity === 100)) return 0;
  // The same lines in another file are another change.
  const near = others.filter((other) => other.overlap?.files.some((path) => overlap.files.includes(path)));
  const taken = new Set(near.flatMap((other) => other.overlap?.lines ?? []));
  return overlap.lines.filter((line) => !taken.has(line)).length / (overlap.lines.length || 1);
}

/** The commits that a patch was split into, or none unless they have most of its lines and files between them. */
function piecesAmong(candidates: Candidate[]): Candidate[] {
  const pieces: Candidate[] = [];
  let covered = 0;
  for (const candidate of candidates) {
    const share = ownShare(candidate, pieces);
    if (share < REWORKED.OWN_LINES) continue;
    pieces.push(candidate);
    covered += share * (candidate.overlap?.share ?? 0);
  }
  const files = new Set(pieces.flatMap(({ overlap }) => overlap?.files ?? []));
  const filesCovered = files.size / (pieces[0]?.overlap?.patchFiles ?? 1);
  return pieces.length > 1 && Math.min(covered, filesCovered) >= REWORKED.CONTAINED ? pieces : [];
}

const isOvertaken = ({ relation, overlap }: Candidate) => relation === 'overtaken' || !!overlap?.isOvertaken;
const asOvertaken = (claim: Candidate): Candidate => ({ ...claim, ...OVERTAKEN_MATCH });

function claimsOfPart(all: Candidate[]): Candidate[] {
  const undos = all.filter(({ relation }) => relation === 'undo');
  // A patch that is sent after its commit was undone proposes the change anew.
  const candidates = all
    .filter(
      ({ relation, committed, date, evidence }) =>
        relation !== 'undo' &&
        (evidence === 'link' || !undos.some((undo) => undo.committed > committed && undo.committed <= date)),
    )
    .sort(closestFirst);
  const those = (...relations: Match['relation'][]) =>
    candidates.filter(({ relation }) => relations.includes(relation));
  // Two repositories can hold one commit.
  const withHashOf = (chosen: (Candidate | undefined)[]) =>
    candidates.filter(({ hash }) => chosen.some((each) => each?.hash === hash));

  const pulls = those('pull');
  if (pulls.length > 0) return withHashOf([pulls.find(({ evidence }) => evidence === 'merge') ?? pulls[0]]);
  const wholes = those('whole');
  const closest = wholes.length > 0 ? wholes : withHashOf(those('reworked').slice(0, 1));
  const pieces = closest.some(({ similarity }) => similarity === 100)
    ? []
    : piecesAmong([...closest, ...candidates.filter(({ overlap }) => overlap?.isPiece)]);
  const claims = [...closest, ...withHashOf(pieces)];
  if (claims.length > 0) return [...new Set([...claims, ...those('copy')])];
  const lonePieces = those('piece').filter(isOvertaken).map(asOvertaken);
  return [...those('fixup', 'redone', 'copy', 'overtaken'), ...lonePieces];
}

/** Of the commits that one mail matches, returns those that it may have become or may repeat. */
export function claimsOfMail(all: Candidate[]): Candidate[] {
  return [...group(all, ({ parts }) => parts?.held[0]).values()].flatMap(claimsOfPart);
}

function wereSentTogether(a: Candidate, b: Candidate): boolean {
  return a.sender === b.sender && Math.abs(a.date - b.date) <= SENT_TOGETHER_MS;
}

/** Whether the commit holds this patch beside those that are known to have landed in it. */
function isSquashedWith(claim: Candidate, landed: Candidate[]): boolean {
  if (!claim.overlap?.isContained || claim.relation === 'copy') return false;
  const isSure = claim.relation !== 'fixup' || landed.some((other) => wereSentTogether(claim, other));
  // A maintainer may name a patch whose lines the commit lacks. That displaces all but the rest of its series.
  const others = landed.filter(({ overlap, series }) => overlap || series !== claim.series);
  return isSure && ownShare(claim, others) >= REWORKED.OWN_LINES;
}

/** Whether a patch that did not land is finished, because the commit is another revision or copy of it. */
function isSettledBy(claim: Candidate, landed: Candidate[]): boolean {
  const { relation, evidence, overlap } = claim;
  if (relation === 'whole' || relation === 'piece') return true;
  const isCopy = overlap?.identity && landed.some((other) => other.overlap?.identity === overlap.identity);
  if (isCopy || overlap?.repeatsCommit) return true;
  const isNextAttempt = (other: Candidate) =>
    other.sender === claim.sender && other.date > claim.date + SENT_TOGETHER_MS;
  if (overlap?.isRedone && landed.some(isNextAttempt)) return true;
  if (relation !== 'reworked') return false;
  const isOfSameSeries = landed.some((other) => wereSentTogether(claim, other));
  return !isOfSameSeries && (evidence === 'contained' || overlap?.hasCloseTitle === true);
}

/** Of the mails that claim one commit, says which landed in it and which are settled by it. */
export function chooseLandings(claims: Candidate[]): { landed: Candidate[]; settled: Candidate[] } {
  const pulls = claims.filter(({ relation }) => relation === 'pull');
  const patches = claims.filter(({ relation }) => relation !== 'pull').sort(closestFirst);
  const corrected = patches.filter(({ evidence }) => evidence === 'correction');
  const source = patches.find(({ relation }) => !['copy', 'fixup', 'redone', 'overtaken'].includes(relation));
  const landed = corrected.length > 0 || !source ? corrected : [source];
  for (const claim of landed.length > 0 ? patches : [])
    if (!landed.includes(claim) && isSquashedWith(claim, landed)) landed.push(claim);
  const settled = patches.flatMap((claim) => {
    if (landed.includes(claim)) return [];
    if (landed.length > 0 && isSettledBy(claim, landed)) return claim;
    // The patches of a series often do the same job in several places.
    const isSibling = landed.some((other) => other.series === claim.series || wereSentTogether(claim, other));
    return isOvertaken(claim) && !isSibling ? asOvertaken(claim) : [];
  });
  return { landed: [...pulls, ...landed], settled };
}
