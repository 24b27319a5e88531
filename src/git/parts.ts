// A mail with several commits is matched part by part, and is finished only when all of its parts are.
import { greatest } from 'd3-array';
import type { CommitFingerprint, PatchFingerprint } from './fingerprint.ts';
import { patchKeys } from './keys.ts';
import { matchCommit, type Match } from './match.ts';

/** The parts of a mail that one commit stands for, with the closest first. */
export interface HeldParts {
  held: number[];
  total: number;
}

export type MailMatch = Match & { parts?: HeldParts };

function partsOf({ parts = [], sender, isRelayed, delivered }: PatchFingerprint): PatchFingerprint[] {
  return parts.map((part) => ({ ...part, sender, isRelayed, delivered }));
}

export function mailKeys(mail: PatchFingerprint): number[] {
  return mail.parts ? [...new Set([mail, ...partsOf(mail)].flatMap(patchKeys))] : patchKeys(mail);
}

/** Matches a commit with a mail as a whole or, if the mail has several commits, with the closest of them. */
export function matchMail(mail: PatchFingerprint, commit: CommitFingerprint): MailMatch | null {
  const whole = matchCommit(mail, commit);
  if (!mail.partCount || whole?.similarity === 100) return whole;
  const matches = partsOf(mail).flatMap((part, at) => {
    const match = matchCommit(part, commit);
    return match ? { match, at } : [];
  });
  // A link and a date are the same for all parts, so the lines decide.
  const best = greatest(
    matches,
    (a, b) => a.match.similarity - b.match.similarity || a.match.closeness - b.match.closeness,
  );
  if (!best) return null;
  const squashed = matches.filter(
    ({ match, at }) => at !== best.at && best.match.similarity < 100 && match.overlap?.isContained,
  );
  const held = [best, ...squashed].map(({ at }) => at);
  return { ...best.match, parts: { held, total: mail.partCount } };
}

/** Whether these matches of one mail leave none of its parts out. */
export function holdsAllParts(matches: { parts?: HeldParts }[]): boolean {
  const held = new Set(matches.flatMap(({ parts }) => parts?.held ?? []));
  return matches.some(({ parts }) => !parts || held.size >= parts.total);
}
