// Tells what a reviewer wants answered from greetings, praise, trailers and word of what was applied.

/** Only the start of a remark is read. Courtesy is never this long. */
const MAX_LENGTH = 1500;
const ATTRIBUTION = /(?:wrote|writes|schrieb[^:]{0,80}|écrit ?|napsal\S*|pisze|写道) ?[:：]\s*$/;
const OPENS_ATTRIBUTION = /^(?:On|Am|Le|Dne|在) .{0,80}\d[:\d]\d|^-+ ?Original Message/;
const FIELD =
  /^\s{0,4}(?:(?:rev\w{2,8}|acked|tested|signed-off)[- ]by:?|(?:from|to|cc|date|sent|subject):.*@|(?:sent|date):.*\d:\d\d)/i;
/** A footnote, or the header of a file that a mailer left out of its quote. */
const ASIDE = /^\s{0,4}\[\d+\]:? *(?:https?:\S+)?\s*$|^(?:---|\+\+\+) (?:\/dev\/null|[ab]\/)/;
const CLOSING =
  /^\s{0,4}(?:(?:kind|best|warm|with|thanks (?:and|&)) ){0,2}(?:regards|cheers|br|sincerely)\b.{0,25}$/i;
const GREETING = /^(?:hi|hello|hey|dear)\b(?:[ ,]+(?:all|and|@?\p{L}[\p{L}.-]*)){0,4}[ ,.!:]*$/iu;
const NAME = /^[-~/ ]{0,3}\p{Lu}[\p{L}.-]*(?: \p{Lu}[\p{L}.-]*){0,2}$/u;
/** Alone on a line, these look like a name. */
const ONE_WORD_REMARK =
  /^(?:typo|ditto|same|here|why|remove|drop|static|const|unused|useless|nit|no|nack|nak|space|tab|indent|whitespace|newline|likewise|again)/i;

/** A sentence with one of these is courtesy, unless it goes on to ask for something. */
const COURTESY = new RegExp(
  [
    '\\b(?:thanks?|thx|lgtm|sorry|acked|congrat\\w+|amazing|awesome|excellent|I (?:really )?(?:like|love)|appreciated?)\\b',
    '\\b(?:looks?|looking|seems?|sounds?|is|are) (?:\\w+ ){0,2}(?:good|fine|ok|okay|great|nice|correct|reasonable|sane|ready|obvious)\\b',
    '\\b(?:good|nice|great) (?:\\w+ )?(?:catch|work|job|point|idea|cleanup|one|improvement|find\\w*|test|patch)\\b',
    '^(?:\\+1|ack|ok|okay|yes|yep|yeah|sure|right|nice|great|cool|good|indeed|ah|oh|agreed?|I agree|I see|makes? sense|fair enough)\\b(?:\\W+\\w+){0,3}\\W*$',
    '^(?:\\w+,? ){0,4}(?:applied|merged|pushed|queued)\\b',
    "\\b(?:I'll|I will|going to|let's|I can) (?:\\w+ ){0,2}(?:merge|push|apply|(?:have|take) a look|look|review|test|wait)\\b",
    '\\b(?:works|passes|passed) (?:\\w+ )?(?:for me|fine|well|now|as expected)\\b|\\bno objections?\\b',
    "\\b(?:add|have|with|here's) my (?:\\w+ )?(?:review|ack|tag|rb)|^(?:gentle |friendly )?ping\\b",
    '\\b(?:you (?:can|may)|feel free to) (?:add|merge|push)(?: it| this| my)?\\W*$',
    '^(?:otherwise|anyway|for the (?:\\w+ )?(?:rest|series|patchset)|(?:with|other than|apart from) (?:\\w+ ){0,4}\\w+)\\W*$',
  ].join('|'),
  'i',
);
/** These only announce the remarks that follow. */
const POINTER =
  /\b(?:comments?|notes?|nits?|remarks?|questions?|suggestions?|things?|issues?|see|details?|inline)\b.{0,30}\b(?:below|inline|follow)\b|^below (?:is|are)\b|\b(?:few|some|couple(?: of)?|two|minor) (?:\w+ ){0,2}(?:comments|notes|nits|remarks)\W*$/i;
const REQUEST =
  /\?|\b(?:but|however|though|although|except|please|should|shall|could|would|must|needs?|nit|maybe|perhaps|instead|why|missing|wrong|typo|fails?|wonder|not|only|just)\b|n't\b|'d\b/i;
const CORRECTION =
  /\^|\bs\/|=>|^.{0,30}->|\b(?:fix|fail|br[eo]a?k|error|warn|crash|bug|leak|hang|problem|issue|lack|no\b|too\b|same\b|unused|redundant|split|squash|rebase|nac?k|add|remove|drop|use|rename|move|mention|prefer|suggest|better|worth|can|might|may|let's|ha(?:ve|s) to)/i;
const DID_EDIT =
  /^(?:(?:and|also|here|FYI),? )?(?:I(?:'ve| have)? )?(?:also )?(?:fixed|changed|removed|dropped|added|renamed|moved|adjusted|amended) (?:th(?:is|ese|e|at)|it|an?)\b|^FYI,? I (?:also )?(?:ma[kd]e|\w+ed) /i;
const DID_APPLY = /(?:^|\b(?:I|I've|I have|and|so|anyways?),? )(?:merged|pushed|applied)\b/i;
/** A longer sentence has more in it than its courteous words. */
const MAX_COURTESY_WORDS = 20;

/** The lines of a remark without the greeting, the attribution of the next quote, trailers and closing. */
export function ownWords(lines: string[]): string[] {
  const closing = lines.findIndex((line) => line.length < MAX_LENGTH && CLOSING.test(line));
  const isAdded = (line: string) =>
    line.length < MAX_LENGTH &&
    [ATTRIBUTION, OPENS_ATTRIBUTION, FIELD, GREETING].some((pattern) => pattern.test(line.trimEnd()));
  const kept = lines.slice(0, closing < 0 ? undefined : closing).filter((line) => !isAdded(line));
  const hasText = (line: string) => line.trim() !== '';
  return kept.slice(Math.max(0, kept.findIndex(hasText)), kept.findLastIndex(hasText) + 1);
}

export function sentencesOf(lines: string[]): string[] {
  return ownWords(lines)
    .join('\n')
    .slice(0, MAX_LENGTH)
    .replaceAll('’', "'")
    .split('\n')
    .filter((line) => !ASIDE.test(line))
    .join('\n')
    .split(/\n\s*\n|(?<=[.!?])\s+/)
    .map((sentence) => sentence.replace(/\s+/g, ' ').trim())
    .filter((sentence) => /[\p{L}\d?]/u.test(sentence));
}

function isCourtesy(sentence: string, isLast: boolean): boolean {
  if (GREETING.test(sentence)) return true;
  if (isLast && NAME.test(sentence) && !ONE_WORD_REMARK.test(sentence)) return true;
  if (sentence.split(' ').length > MAX_COURTESY_WORDS) return false;
  return POINTER.test(sentence) || (COURTESY.test(sentence) && !REQUEST.test(sentence));
}

export function needsAnswer(lines: string[]): boolean {
  return sentencesOf(lines).some((sentence, at, all) => !isCourtesy(sentence, at === all.length - 1));
}

/** Whether it asks for something in so many words. */
export function isRequest(lines: string[]): boolean {
  return sentencesOf(lines).some((sentence) => /\?|\bplease\b|\b(?:can|could) you\b/i.test(sentence));
}

/** Whether it has a wish, a doubt or a correction in it, and is more than talk. */
export function hasReservation(lines: string[]): boolean {
  return sentencesOf(lines).some((sentence) => REQUEST.test(sentence) || CORRECTION.test(sentence));
}

/** Whether it opens with an edit that its writer has made already. */
export function tellsOfEdit(lines: string[]): boolean {
  return DID_EDIT.test(sentencesOf(lines).find((sentence) => !isCourtesy(sentence, false)) ?? '');
}

/** Whether it tells what its writer changed while applying the patch. */
export function tellsOfApplying(lines: string[]): boolean {
  return sentencesOf(lines).some(
    (sentence) => DID_APPLY.test(sentence) && !/\b(?:if|once|when)\b/i.test(sentence),
  );
}
