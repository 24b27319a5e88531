import { memoize } from '../mail/memoize.ts';

export interface Subject {
  title: string;
  /** Whether the subject starts with "Re:", in any language. */
  isReply: boolean;
  /** Whether the subject has a PATCH or RFC tag. */
  isTagged: boolean;
  isPull: boolean;
  version: number | null;
  index: number | null;
  total: number | null;
  prefixes: string[];
}

/** Any further tags are left in the title, which bounds the time spent on a subject. */
const MAX_TAGS = 20;
const REPLY_PREFIX =
  /^(?:re|r|rép|vedr|balas|aw|sv|vs|antw|antwort|ang|odp|res|rif|ref|réf|ynt|atb|vá|απ|σχετ|отв|ответ|на|השב|回复|回覆|答复|答覆|返信|답장|회신)\.? ?(?:\[\d{1,3}\]|\(\d{1,3}\)|\^\d{1,3})? ?[:：]\s*/i;
/** This includes "Subject:", which people paste along with the subject itself. */
const FORWARD_PREFIX = /^(?:fwd?|wg|tr|rv|转发|subject) ?[:：]\s*/i;
/** Mozilla's way to forward: "[Fwd: subject]". */
const FORWARD_WRAPPER = /^\[fwd?: ?(.*)\]$/i;
/** A list's spam filter puts this before a subject. */
const SPAM_MARK = /^(?:\*{1,5} ?spam ?\*{1,5}|\{spam\??\}) ?/i;
/** A bug tracker puts this before a subject, as in "bug#7: [PATCH]", "kern/7: [patch]" or "[Bug 7] New: [PATCH]". */
const TRACKER_PREFIX =
  /^(?:(?:bug|issue|ticket|pr)? ?#\d{1,9}|(?:bug|issue|ticket|pr) ?\d{1,9}|[a-z-]{1,20}\/\d{1,9}|new): ?(?=re:|\[[^\]]{0,60}\b(?:patch|rfc|pull))/i;
const DEBBUGS_PREFIX = /^(?:\[[^\]]{1,40}\] )?(?:bug#\d+:|\[bug#\d+\])/i;
/** A version or position after the title must be set off from it, or it could be the title's last word. */
const TRAILING_TAG =
  / [[(]((?:patch |resend,? )?(?:v|(?:ver\.?|version|rev|take|try) ?)#?\d\d?|\d\d?\/[012]?\d)[\])]\.?$|(?: #| -+ )(v\d\d?)$|(?:,| -+) ((?:take|try) #?\d\d?)$|(?: -+ )((?:version|rev) \d\d?)$/i;
const TAG =
  /^(?:\[+([^[\]]{0,200})\]+|\(((?:patch|rfc|resend)[^()]{0,60})\)|\{([^{}]{1,40})\}(?= ?\[))(?:[\s:]|-+(?= |$))*/i;
/**
 * Matches tags with missing brackets: "PATCH 1/2] title", "PATCH: title", "PATCH 1 of 2 - title" and
 * "[PATCH 1/2 title".
 */
const BROKEN_TAG =
  /^(?:(patch\b[^[\]]{0,40}|rfc\b[^[\]]{0,40})\]|(patch(?: ?v\d+)?(?: \d+(?:\/| of )\d+)?)(?: ?:| -+(?= |$)|(?<=\d)(?= |$))|\[(patch(?: v\d+)?(?: \d+\/\d+)?) )\s*/i;
/** In capitals these are never the first word of a title, unless a number follows, as in "RFC 822". */
const BARE_MARKER = /^((?:RFC|RESEND|GIT PULL)(?: ?v\d+)?(?: \d+\/\d+)?)(?: ?:| -+ | (?!\d)|(?=\[))\s*/;
/** Without brackets a large total is more likely part of the title, as in "10/100 Ethernet". */
const BARE_POSITION = /^(?:\((\d{1,3} ?\/ ?\d{1,3})\)|(\d\d? ?\/ ?[012]?\d))[\s:]+/;
const POSITION = /(?<![\d.])(\d{1,4}) ?(?:\/|of|out of) ?(\d{1,4}|[nx]\b)(?![\d.])/i;
const VERSION = /^(?:v|ver\.?|version|rev|take|try)#?(\d{1,3}(?:\.\d{1,2})?)[a-z]?$/i;
const MARKER = /\b(?:patch|rfc|resend|pull)|\d ?\/ ?\d|\bv\d+\b/i;
/** These words describe the patch even in brackets before [PATCH], where a list's own tag usually is. */
const KNOWN_PREFIX =
  /^(?:trivial|resen[dt]|repost|rft|wip|draft|committed|stable|(?:\S+-)?(?:next|rc)|net|for-\S+)$/i;

function nextTag(rest: string, tags: string[]): RegExpExecArray | null {
  const tag = TAG.exec(rest) ?? BARE_MARKER.exec(rest);
  if (tag) return tag;
  if (!tags.some((seen) => /patch/i.test(seen))) return BROKEN_TAG.exec(rest);
  return tags.some((seen) => POSITION.test(seen)) ? null : BARE_POSITION.exec(rest);
}

function splitTags(subject: string): { tags: string[]; title: string; isReply: boolean } {
  const tags: string[] = [];
  let title = subject.replace(/\s+/g, ' ').trim();
  let isReply = false;
  for (let count = 0; count < MAX_TAGS; count++) {
    title = title.replace(SPAM_MARK, '').replace(FORWARD_WRAPPER, '$1');
    if (!tags.some((seen) => MARKER.test(seen))) title = title.replace(TRACKER_PREFIX, '');
    const reply = REPLY_PREFIX.exec(title);
    const tag = nextTag(title, tags);
    const taken = reply ?? tag ?? FORWARD_PREFIX.exec(title);
    if (!taken) break;
    // "[PATCH] ref: count users" and "[PATCH] fw: load early" name subsystems.
    if (!tag && !/^(?:re|fwd|subject)\b/i.test(title) && tags.some((seen) => MARKER.test(seen))) break;
    if (reply) isReply = true;
    else if (tag) tags.push(tag.slice(1).join(''));
    title = title.slice(taken[0].length);
  }
  return { tags, title, isReply };
}

/** Moves "(v2)" or "[1/3]" from the end of a patch's title, unless a tag already gives that value. */
function withTrailingTag(tags: string[], title: string): { tags: string[]; title: string } {
  const [written, ...groups] = TRAILING_TAG.exec(title) ?? [];
  const tag = groups.find(Boolean);
  if (written === undefined || tag === undefined) return { tags, title };
  const givesSameValue = (seen: string) =>
    POSITION.test(tag) ? POSITION.test(seen) : wordsOf(seen).some((word) => VERSION.test(word));
  if (!tags.some((seen) => /patch/i.test(seen)) || tags.some(givesSameValue)) return { tags, title };
  return { tags: [...tags, tag], title: title.slice(0, -written.length) };
}

const wordsOf = memoize((tag): string[] =>
  tag
    .replace(/[()]|(?<=v\d{1,3})[.-](?= |$)|(?<=\bgit)[-_](?=pull)|(?<=pull)[-_](?=request)/gi, ' ')
    .replace(/\b(rfc|patch)(?=rfc|patch)/gi, '$1 ')
    .replace(/\b(patch(?:es|set)?|rfc)(?:[-_/]|(?=v?\d))/gi, '$1 ')
    .replace(/[-_/](patch\b|v\d{1,2}$)/gi, ' $1')
    .replace(/\b(v|ver\.?|version|rev|take|try) (#?\d+)(?![\d/])/gi, '$1$2')
    .split(/[\s,:;]+/)
    .filter((word) => /[\p{L}\p{N}]/u.test(word)),
);

/**
 * Removes the version from `words` and returns it. "v5.1" is a resend of v5, but after "for" or next to a
 * whole-number version it names a release.
 */
function takeVersion(words: string[]): number | null {
  const versions = words.flatMap((word, at) => {
    const number = VERSION.exec(word)?.[1];
    return number === undefined || words[at - 1]?.toLowerCase() === 'for' ? [] : [{ at, number }];
  });
  const chosen = versions.find(({ number }) => !number.includes('.')) ?? versions[0];
  if (!chosen) return null;
  words.splice(chosen.at, 1);
  return Number(chosen.number);
}

/** debbugs writes its prefix in the place of "Re:". */
export function isFromDebbugs(subject: string): boolean {
  return DEBBUGS_PREFIX.test(subject);
}

/** Splits a subject into its title and the values in its tags, such as "[PATCH net v2 1/3]". */
export const parseSubject = memoize((subject): Subject => {
  const leading = splitTags(subject);
  const { tags, title } = withTrailingTag(leading.tags, leading.title);
  // A list puts its tag first, so plain brackets before the first patch marker are the list's.
  const firstMarked = tags.findIndex((tag) => MARKER.test(tag) || KNOWN_PREFIX.test(tag));
  const own = firstMarked < 0 ? [] : tags.slice(firstMarked);

  const position = own.map((tag) => POSITION.exec(tag)).find(Boolean);
  const words = own.flatMap((tag) => wordsOf(position ? tag.replace(position[0], ' ') : tag));
  const isPull = words.some((word) => /^pull$/i.test(word));
  const isTagged = words.some((word) => /^(?:patch(?:es|set)?|rfc)$/i.test(word));
  const version = takeVersion(words);
  const isNoise = (word: string) =>
    /^patch(?:es|set)?$/i.test(word) || (isPull && /^(?:git|pull|request)$/i.test(word));
  return {
    title,
    isReply: leading.isReply,
    isTagged,
    isPull,
    version,
    index: position ? Number(position[1]) : null,
    total: Number(position?.[2]) || null,
    prefixes: [...new Set(words.filter((word) => !isNoise(word)))],
  };
});
