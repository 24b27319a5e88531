// The words with which a reply says that a patch is finished with, or may go in.

/** `-series` is for words that speak of the whole series, whichever of its mails they answer. */
export type Verdict =
  'applied' | 'applied-series' | 'reverted' | 'withdrawal' | 'withdrawal-series' | 'needless' | 'go-ahead';

/** Most replies have none of these, and need no closer look. */
const MAY_SAY_APPLIED =
  /appl(?:ie|yi)|merged|pushed|queued|committed|installed|checked in|picked|squashed|taken/i;
const TAKEN =
  '(?:applied|merged|pushed|queued|committed|checked in(?=[.,!]|$| as | to )|picked (?:\\w+ )?up|squashed)';
const WORK = '(?:patch(?:es|set)?|patch[- ]set|series|set|both|all|PR)';
const APPLIED = new RegExp(
  [
    `(?:^|[,:;-] |\\b(?:and|so|now|thanks|ok|FYI) )(?:${TAKEN}(?! \\w+s (?:are|were|have)\\b)|applying (?:to|for|now)|installed(?=[ ,.]*(?:$|thanks|as|on|in (?:trunk|master)))|applies to for-\\w+, thanks)\\b`,
    `\\b(?:I|we)(?:'ve| have)? (?:\\w+ )?${TAKEN}\\b`,
    `(?:^|, |\\b(?:this|the|your|whole|entire) )${WORK} (?:(?:is|was|are|were|has been|have been|now) ){0,2}${TAKEN}\\b`,
    `^(?:this|it)(?: is|'s| was| has been) (?:now |already )?${TAKEN}(?:[.,!]|$| (?:to|into|as|now|upstream)\\b)`,
  ].join('|'),
  'i',
);
/** With these, a sentence doubts or supposes. */
const IS_UNSURE = /\?|\b(?:if|once|when|unless|until|before|would|should|could|might|maybe|never|cannot)\b/i;
/** These speak of how things will be, or of a trial. */
const IS_CONDITION =
  /\b(?:(?:after|with|without|get|see|want) (?:this|that|the|these|your|my|it) (?:(?!and )\w+ ){0,2}(?:(?:is|are|been|gets?) )?(?:applied|merged)|(?:be|being|getting) (?:applied|merged|pushed))\b/i;
const NEGATION = /\b(?:not|no)\b|n't\b/i;
/** Testers apply patches too, and authors push to trees of their own. */
const IS_TRIAL =
  /\b(?:local(?:ly)?|fork|force|my (?:github|repo\w*|\S* ?branch)|pushed (?:v\d|an? )\w*|on top|, ran|(?:to|for) (?:test|try)\w*|and (?:test|tri|ran|run|buil|got|saw)\w*|fail\w*|cleanly|(?:I|we)(?:'ve| have)? applied .{0,30}(?:and|but) (?:my|our|the|it|now|nothing)|v\d+ to|(?:your|the|these|all) (?:\w+ )?(?:suggest|comment|remark)\w*(?<!with .{0,40}))\b/i;
const IS_PARTIAL =
  /\b(?:(?:first|last|other|remaining) (?:\w+ )?(?:patch|commit|one|two|three|four|five)\w*(?! need)|except|minus|(?:all|everything) but|only (?:the|these)|apart from|up to|without the|patch(?:es)? #?\d|a few (?:patches|of)|some of)\b/i;
const LEAVES_SOME = /\b(?:the (?:rest|others)|needs? (?:more work|resending))\b/i;
const NAMES_SERIES = /\b(?:series|patch[- ]?set|patches|both|all (?:applied|merged|pushed)|whole|them|PR)\b/i;
const REVERTED =
  /\b(?:(?:I|we)(?:'ve| have| had to)? (?:\w+ )?(?:revert(?:ed)?|back(?:ed)? (?:\w+ )?out)|^reverted|un-?applied|dropp(?:ed|ing) (?:it|this|them|(?:this|the) (?:patch|series)) (?:from|again|for now)|(?:don't|do not|can't|cannot) (?:see|find) (?:it|this|them|(?:this|the) (?:patch|series)) in)\b/i;

const THE_WORK = '(?:this|my|the|that|these) (?:whole |entire )?(?:patch(?:es|[- ]?set)?|series)';
const WITHDRAWAL = new RegExp(
  [
    `\\b(?:withdraw|reject|drop|abandon|ignor|disregard|discard|skip|forget(?: about)?|(?:don't|do not) (?:consider|merge|apply))(?:e|p?ing)? ${THE_WORK}\\b`,
    `\\b(?:withdraw(?:ing)?|rejecting|closing|please (?:ignore|disregard|discard)) (?:this|it)(?: one| myself)?(?:[.,!]|$)`,
    `\\b${THE_WORK} (?:can|should|has to|needs to) be (?:ignored|dropped|rejected|abandoned)`,
    `\\bsorry (?:for|to) wast\\w+ (?:your|everyone's) time|\\bnot (?:\\w+ ){0,3}(?:proceed|pursue|continue)\\w* (?:\\w+ ){0,3}any ?more`,
    `^(?:yes, )?(?:it|this)(?:'s| is) (?:not needed (?:now|any ?more)|no longer needed)`,
    `\\bwrong (?:mailing )?list\\b(?! address)|\\bself[- ]?nac?k\\b`,
  ].join('|'),
  'i',
);
/** An author who withdraws a patch for a better one has not finished. */
const GOES_ON =
  /\b(?:v\d+|please rebase|re-?send|re-?spin|re-?post|resent|re-?submit|(?:more|further) work|(?:new|next|another|updated) (?:version|revision|one))\b/i;
const NEEDLESS = new RegExp(
  [
    `\\balready (?:been |got )?(?:fixed|upstream)\\b|\\b(?:was|been|got) fixed (?:recently|upstream|by commit|in commit)`,
    `\\balready (?:been )?(?:handled|addressed|solved|merged|applied)(?:[.,!:]|$| (?:in|by) (?:the )?commit)`,
    `\\balready (?:sent|posted|submitted|picked(?: up)?|took|working on) (?:\\S+ ){0,3}(?:patch|fix)\\b|\\bpatch that I already (?:picked|applied|merged)`,
    `\\b(?:sent|send(?=.* similar)|posted|submitted|took|merged|pushed|applied) (?:an? |the )?(?:\\w+ )?(?:alternative|similar|same|different|modified) (?:approach|solution|patch|fix|version of this)\\b`,
    `\\b(?:took|use|picked|applied|merged) (?:\\w+'s|his|her) (?:version|patch|fix)\\b|\\bbeat you too? it\\b|\\b(?:this|it) is a duplicate of (?:commit|http|\\w+'s)`,
    `\\b(?:mark|sett?|clos)(?:ed|ing)? (?:\\w+ ){0,4}(?:as|to) \\W?(?:rejected|superseded)\\b`,
    `\\b(?:patch|patchset|series) is (?:no longer needed|not needed|obsolete|superseded)\\b`,
  ].join('|'),
  'i',
);

const NAMES_PART = /\b(?:hunks?|(?:first|second|last|this|that|one) (?:part|half|chunk))\b/i;

/** A reviewer who asks this takes the answer for granted. */
const SUGGESTS_END = new RegExp(
  `\\b(?:should|shall|can) (?:we|I) (?:just )?(?:reject|close) (?:${THE_WORK}|this|it)\\?|\\b(?:merged|applied|fixed),? this (?:patch )?(?:should not be|is not|is no longer) needed`,
  'i',
);

const OK = '(?:ok(?:ay)?|fine|approved)';
const BRANCH =
  '(?:the )?(?:trunk|master|main(?:line)?|head|stage ?\\d|(?:all |release |open |both )*branch(?:es)?|backport\\w*|(?:gcc[- ]?)?\\d+)';
const GO_AHEAD = new RegExp(
  [
    `(?:^|, |\\b(?:is|are|it's|both|also|so|then|otherwise|looks?) )${OK} (?:for ${BRANCH}|to (?:commit|push|apply|install|merge|check in)|everywhere)\\b`,
    `^(?:thanks, )?(?:(?:this|(?:this|the) (?:patch|series)) is )?(?:approved\\b|ok(?:ay)?,? with (?:that|those|these|this|the) (?:\\w+ ){0,3}(?:change|fix|nit)\\w*)`,
    `(?:^|, )(?:please|go ahead and) (?:commit|push|install)(?: it| this)?(?:[.,!]|$)`,
    `\\b(?:I'll|I will|I'm going to|I am going to) (?:go ahead and )?(?:apply|merge|push|commit|queue|pick)(?: (?:it|this|them|up|to|for|${THE_WORK})\\b|[.,!]|$)`,
    `\\b(?:I'll|I will) take (?:it|this|them|${THE_WORK}) (?:in|into|to|through|via) (?:my|the|our) (?:\\S+ )?(?:tree|branch)\\b`,
  ].join('|'),
  'i',
);

function readApplied(sentences: string[], text: string): Verdict | undefined {
  const said = sentences.find((sentence) => {
    const found = APPLIED.exec(sentence);
    if (!found || IS_UNSURE.test(sentence) || IS_TRIAL.test(sentence)) return false;
    if (IS_CONDITION.test(sentence.slice(0, found.index + found[0].length))) return false;
    // In "applied to -next, this is not -rc material", the "not" is about something else.
    return !NEGATION.test(sentence.slice(0, found.index + found[0].length).replace(/^.*, /, ''));
  });
  if (said === undefined || IS_PARTIAL.test(said) || LEAVES_SOME.test(text)) return undefined;
  return NAMES_SERIES.test(said) ? 'applied-series' : 'applied';
}

export function verdictOf(sentences: string[], text: string): Verdict | undefined {
  const stating = (words: RegExp) =>
    words.test(text)
      ? sentences.find((sentence) => words.test(sentence) && !IS_UNSURE.test(sentence))
      : undefined;
  const applied = MAY_SAY_APPLIED.test(text) ? readApplied(sentences, text) : undefined;
  if (applied) return applied;
  if (stating(REVERTED)) return 'reverted';
  const withdrawal = /n't (?:think|want)/.test(text) ? undefined : stating(WITHDRAWAL);
  const needless = stating(NEEDLESS);
  const isNeedless = !withdrawal && (needless ? !NAMES_PART.test(needless) : SUGGESTS_END.test(text));
  if ((withdrawal || isNeedless) && !GOES_ON.test(text))
    return !withdrawal ? 'needless' : NAMES_SERIES.test(withdrawal) ? 'withdrawal-series' : 'withdrawal';
  const goAhead = stating(GO_AHEAD);
  return goAhead && !NEGATION.test(goAhead) && !/\bbut\b/i.test(goAhead) && !GOES_ON.test(goAhead)
    ? 'go-ahead'
    : undefined;
}
