// Whether a reply submits its diff or only suggests it, where no sign-off says so. docs/series.md gives the rules in words.
import { isAttachment } from '../mail/mail.ts';
import { attachedSubject } from './attached.ts';
import { FORMAT_PATCH_START } from './commit-groups.ts';
import { isScissors } from './scissors.ts';
import type { Section } from './section.ts';
import type { Subject } from './subject.ts';
import { writtenLines } from './written.ts';

/** A `version` says that it takes the place of an earlier patch, which only that patch's author can do. */
export type Offer = 'version' | 'patch';

/** Only the end of a long text is read, since that introduces the diff. */
const MAX_TEXT_LENGTH = 4000;

/** Greetings and headings have no full stop. */
const SENTENCE_BREAK = /(?<=[.?!])\s+|\n(?=[A-Z][a-z]|OK\b|ok\?|[vV]\d+:)/;

const NEW = '(?:updated|revised|rebased|reworked|refreshed|corrected|amended|fixed|improved|new|latest)';
const NEW_WORK = `(?:${NEW} (?:\\w+ )?(?:patch(?:es|set)?|diffs?|series)|(?:${NEW}|another|second|third) (?:\\w+ )?(?:versions?|revision|attempt))`;
const VERSION = '(?:v|version |take )(?:[2-9]|[1-9]\\d)(?![\\w]|\\.\\d)';
const PRESENTED = "(?:here(?:'s| is| are| comes)|attach(?:ed|ing)?|enclosed|(?:below|this) is|PFA|PSA)";
const ANNOUNCES_VERSION = new RegExp(
  [
    `^(?:\\w+, )?(?:an? )?(?:${NEW_WORK}|${VERSION})(?:[:.,!]|$| [(-]| (?:with|that|which|of|for|to|against|after|based|\\w+ing)\\b)`,
    `\\b${PRESENTED},?(?: (?:is|are|please|find|an?|the|my|patch|set|of))* (?:${NEW_WORK}|${NEW} one|${VERSION})\\b`,
    `\\b(?:${NEW_WORK}|${VERSION})(?: of \\w+)?(?: patch(?:es)?)?(?: is| are)? (?:attached|enclosed|below|follows|inline|here)\\b`,
    '\\bin the attached (?:version|revision)\\b',
    '\\b(?:patch|diff) (?:is |has been )?(?:updated|revised|rebased)\\b',
    "\\bI(?:'ve| have)? (?:updated|revised|rebased|reworked) (?:the|my) (?:patch|diff)\\b",
    '^(?:rebased\\b|changes (?:in|since|from) v\\d+:)',
  ].join('|'),
  'i',
);
/** Such a sentence speaks of a version that is yet to come, or that is someone else's. */
const IS_ELSEWHERE =
  /\b(?:will|would|shall|should I|going to|before|could|can you|your (?:\w+ )?(?:patch|diff|version|v\d))|'(?:ll|d)\b/i;
const ASKS_APPROVAL =
  /(?:^|, |\bstill )ok(?:ay)?s?\?$|\bok(?:ay)? (?:for (?!you)|to (?:commit|push|apply|install|merge|backport|check|go))[\w ./-]{0,40}\?$/i;
/** Only an author answers a review. */
const ANSWERS_REVIEW =
  /^(?:\w+, )?(?:all )?(?:fixed|done|addressed)\b|\bthanks? (?:\w+ ){0,2}for (?:the |your )?review/i;
/** GNU projects ask for such an entry where others ask for a sign-off. */
const CHANGELOG_ENTRY = /^\s+\* [\w./+-]+(?: \(.*\))?: \S/;
const PRESENTS_FIX =
  /\b(?:attach(?:ed|ing)|here(?:'s| is)) (?:is )?(?:an? |the |my )?(?:\w+ )?(?:patch|fix)\b|\b(?:patch|fix)\b.{0,15}\battached\b|\b(?:attached|(?:patch|diff) below) (?:\w+ )?fixes\b/i;

/** The diff goes with a patch, or is in the tree already. */
const IS_ADDITION =
  /\bafter applying\b|(?<!rebased?\b.{0,20})\bon top\b(?! of (?:the )?(?:current |latest )?(?:master|main|trunk|head)\b)|\b(?:incremental|interdiff|fix-?up|delta (?:patch|diff)|version of (?:th(?:e|is|at|ese|ose)) (?:\w+ )?(?:hunk|chunk|part|function|comment|line)s?|(?:diff|delta) (?:against|from|to) v\d|in addition(?: to (?:the|my) (?:\w+ )?(?:patch|diff)|(?<=\w in addition)[,.:])|additional (?:patch|diff|hunk)|squash (?:this|it|in)|fold (?:this|it|in)|be (?:squashed|folded))|\b(?:I|I've|I have|and) (?:pushed|committed|merged|installed)\b/i;
const IS_TENTATIVE =
  /\b(?:something (?:like|along)|(?:how|what) about|untested|not (?:even )?(?:tested|compiled)|I(?:'d| would)? (?:suggest|prefer)|(?:my|some|few) (?:\w+ )?(?:suggestions|tweaks|edits|nits)|(?:you|please) (?:\w+ )?(?:try|test)|try (?:this|the)|for (?:debugging|testing|reference)|debug(?:ging)? patch|reproducer|as a proper patch|possible (?:patch|fix)|(?:for|to|in) your (?:patch|diff))\b|#syz /i;
const NAMED_AS_ADDITION = /^(?:fixup|squash|amend)!|(?:^|[-_.])(?:fixups?|delta|incremental|interdiff)[-_.]/i;
const NAMED_AS_VERSION = /[-_.]v(?:[2-9]|[1-9]\d)\.(?:patch|diff)/i;

function sentencesOf([body]: Section[]): string[] {
  if (!body || isAttachment(body.part)) return [];
  return writtenLines(body.lines.slice(0, body.files[0]?.start))
    .map((line) => line.trim())
    .join('\n')
    .slice(-MAX_TEXT_LENGTH)
    .replaceAll('’', "'")
    .split(SENTENCE_BREAK)
    .map((sentence) => sentence.replaceAll('\n', ' '));
}

function hasChangeLog({ lines, files }: Section): boolean {
  const before = lines.slice(0, files[0]?.start);
  return (
    before.some((line) => /^[\w./+-]*(?:ChangeLog:?|\/)$|^\d{4}-\d\d-\d\d {2}\S/.test(line)) &&
    before.some((line) => CHANGELOG_ENTRY.test(line))
  );
}

/** What a reply with a diff offers, or null for a suggestion, a fix-up or an experiment. */
export function offerOf(sections: Section[], mailSubject: Subject): Offer | null {
  const first = sections.find(({ files }) => files.length > 0);
  if (!first) return null;
  // Some mailers quote the header of the patch that is answered without any mark.
  const isSetOff =
    isAttachment(first.part) || first.lines.some((line) => isScissors(line) || FORMAT_PATCH_START.test(line));
  const [own, name] = [isSetOff ? attachedSubject(first, sections) : null, first.part.name ?? ''];
  if (NAMED_AS_ADDITION.test(own?.title ?? '') || (!own && NAMED_AS_ADDITION.test(name))) return null;
  if (own && (own.version ?? 1) > 1 && (own.index ?? 1) === 1) return 'version';

  const sentences = sentencesOf(sections);
  const says = (pattern: RegExp) => sentences.some((sentence) => pattern.test(sentence));
  if (says(IS_ADDITION)) return null;
  const announces = (sentence: string) =>
    ANNOUNCES_VERSION.test(sentence) && !IS_ELSEWHERE.test(sentence) && !IS_TENTATIVE.test(sentence);
  if (sentences.some(announces) || (own?.version ?? 1) > 1) return 'version';
  if (hasChangeLog(first)) return 'patch';
  if (says(IS_TENTATIVE)) return null;
  if (NAMED_AS_VERSION.test(name) || /^v(?!1\D)\d+[-_]/.test(name)) return 'version';
  // Under a patch, "here is a fix" is a fix for that patch, and a diff within an answer shows one change.
  const isPresented =
    (!mailSubject.isTagged && says(PRESENTS_FIX)) || (isAttachment(first.part) && says(ANSWERS_REVIEW));
  return own?.isTagged || says(ASKS_APPROVAL) || isPresented ? 'patch' : null;
}
