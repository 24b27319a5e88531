import type { PullRequest } from '../patch/pull-request.ts';
import { withoutQuotes } from '../patch/quotes.ts';
import { normaliseTitle } from '../patch/similarity.ts';

/** What a pull request asks to have merged. */
export interface PullTarget {
  /** The id, perhaps abbreviated, of its last commit. */
  tip: string | null;
  /** How the title of its merge names it, normalised, as in "fixes of git example org ada fabric". */
  source: string | null;
}

const TIP = /\bfetch\s+changes\s+up\s+to\s+([0-9a-f]{7,64})\b/;
const MAX_SOURCE_LENGTH = 600;
const MERGE_TITLE = /^merge (?:(?:branch|tag) )?(.+?)(?: into .*)?$/;

/** Drops what differs between two ways to write one URL. */
function toSource(words: string): string {
  return words.replace(/\b(?:git|https?|ssh)\b ?/g, '').trim();
}

export function pullTargetOf(pull: PullRequest | null, lines: string[]): PullTarget {
  const ref = pull?.ref?.replace(/^\+?(?:refs\/)?(?:heads\/|tags\/)?/, '');
  const named = pull && (ref && ref !== 'HEAD' ? `${ref} of ${pull.url}` : pull.url);
  return {
    tip: TIP.exec(withoutQuotes(lines).join('\n'))?.[1] ?? null,
    source: named && toSource(normaliseTitle(named.slice(0, MAX_SOURCE_LENGTH))),
  };
}

/** Reads the source from the normalised title that `git pull` gives a merge. */
export function sourceOfMerge(title: string): string | null {
  const named = MERGE_TITLE.exec(title)?.[1];
  return named === undefined ? null : toSource(named);
}
