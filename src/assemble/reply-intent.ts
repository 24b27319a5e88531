// What a reply does to the discussion of a series. It may move the turn, but never closes anything: see docs/queue.md.
import { isBounce } from '../mail/bounce.ts';
import { isAutoReply } from '../mail/notification.ts';
import type { Person } from '../mail/person.ts';
import type { Analysis } from '../patch/analyse.ts';
import { isQuoted, unmarkedQuoteStart } from '../patch/quotes.ts';
import { isReview, splitCombined } from '../patch/trailers.ts';
import { ownSentences } from './reply-text.ts';
import { verdictOf, type Verdict } from './reply-verdict.ts';

/**
 * - `remark` is anything that is none of the others.
 * - `approval` is a Reviewed-by, Acked-by or Tested-by, and `ok` is plain agreement.
 * - `seconding` is a bare "+1", which means whatever it answers.
 * - `promise` announces a new version.
 * - `concession` accepts a remark, and asks nothing in return.
 * - `ping` only asks for attention, and `acknowledgement` only thanks or promises to look.
 * - `automatic` comes from a bot or a mail server, and `unrelated` is spam or starts another subject.
 */
export type Intent =
  | Verdict
  | 'remark'
  | 'approval'
  | 'ok'
  | 'seconding'
  | 'promise'
  | 'concession'
  | 'ping'
  | 'acknowledgement'
  | 'automatic'
  | 'unrelated';

/** A ping or plain agreement has a greeting, a sentence or two and a name. A longer reply says more. */
const SHORT_REPLY_WORDS = 45;

const BOT_ADDRESS =
  /(?:^|[-+._])(?:\w*bot|ci|agent|no-?reply|do-?not-?reply|patchwork|lkp|jenkins|mailer-daemon|bugzilla-daemon)(?:[-+._][^@]*)?@/i;
const BOT_NAME = /\b(?:(?:ro|build|sys|syz)?bot|CI)\b/i;
/** These end like a bot's address, but are surnames. */
const NOT_BOT = /(?:tal|ab|ca|cha)bot\b/i;
/** Where authors commit their own work, they post it afterwards with such a tag. */
const COMMITTED_TAG =
  /\[(?:[^[\]]{0,40}[ ,/])?(?:committ?ed|pushed|applied|installed|merged|checked[- ]in)(?:[ ,/][^[\]]{0,40})?\]/i;
const SPAM =
  /\b(?:(?:archive|file|zip|document) password|beneficiary|business proposal|investment (?:offer|opportunity)|dear (?:friend|beloved|customer|winner)|click (?:here|the link|on the link)|(?:attached|enclosed|overdue) (?:invoice|payment)|you(?: have|'ve) won)\b/i;
const PING =
  /\b(?:ping(?:ing|ed)?(?![ -](?:test|command|pong|flood|\d))|bump(?! (?:the|up|it|to)\b)|reminder|any (?:\w+ ){0,2}(?:comments?|feedback|updates?|news|thoughts|progress|chance|objections?|reviews?|takers)|(?:please|kindly|could \w+|can \w+|would \w+) (?:\w+ ){0,3}(?:review|(?:have|take) a look(?! at (?!th(?:is|ese)\b|(?:the|my|his|her) (?:patch|series)))|(?:merge|apply|pick up|pick|grab|take|queue) (?:this|these|it)\b(?! (?:into|with|in|out)\b))|what(?:'s| is) the (?:status|state) of|(?:is|will|can) (?:this|it)(?: patch| series)? (?:going to )?(?:be|get) (?:merged|applied|picked)|(?:fall|fell|fallen|slip(?:ped)?) through the cracks|(?:still|also) (?:waiting|interested)|(?:we|I) still need (?:this|it|these|the patch)|(?:this|it|patch|series) (?:is still needed|(?:has not|hasn't) (?:yet )?been (?:applied|merged)))\b/i;
const WILL = "(?:will|I'll|we'll|going to|let me|I can) (?:\\w+ ){0,3}";
const PROMISE = new RegExp(
  `\\b(?:${WILL}(?:re-?send|re-?spin|spin|re-?post|re-?submit|re-?work|re-?write|revise|rebase|send|post|submit|prepare|fix|change|update|address|incorporate|remove|drop|add|move|do(?! (?:some|a|more)\\b)|split|rename|use)|(?:in|for) (?:the )?(?:next (?:version|revision|iteration)|v\\d+)\\b[^?]{0,40}\\bwill|(?:ignore|disregard|drop) (?:this|it|these|the patch)|(?:can|should) be (?:ignored|dropped)|let's drop|never ?mind|and rework the patch)\\b`,
  'i',
);
const WILL_LOOK = new RegExp(
  `\\b${WILL}(?:look|check|try|test|review|investigate|think|see|dig(?:ging)?|reply|get back|come back)\\b`,
  'i',
);
/** The author's own verdict on the patch, which is read only in a short reply. */
const GIVING_UP =
  /\b(?:wrong (?:mailing )?list(?! address)|(?:skip|ignore|discard|disregard|closing) (?:this|my)|(?:has|have|needs?) to be (?:ignored|dropped)|(?:as|is|be) (?:rejected|superseded)|(?:it's|it is|this is) (?:not needed|no longer needed|wrong))\b/i;
/** In a short reply, these leave no room for a defence of the patch. */
const ASSENT =
  /\b(?:(?:sounds|seems) (?:\w+ )?(?:good|reasonable|right|better|fine)|(?:good|better|great),? (?:solution|suggestion|approach|point)|I (?:see|understand)[,.!]|(?:understood|got it|that's fair|(?:it's|it is|that's) clear (?:now|(?:to|for) me))\b|yes,? please|sorry (?:\w+ )?(?:overlook|miss|forg[eo]t)\w*|(?:thanks|thank you)[^.]{0,30} (?:pointing|the point|the info|explanation|explaining|clarif\w+))|(?:^|[,.!] )(?:sure|noted)[.!]/i;
const CONCESSION =
  /\b(?:agreed?|you(?:'re| are) (?:\w+ )?(?:right|correct)|good (?:point|catch|idea)|makes? sense|fair enough|my (?:bad|mistake|fault)|thanks for (?:catching|spotting|pointing)|I (?:did )?(?:miss(?:ed)?|overlooked|forgot)|(?:ok|okay|sure|yes|right)[,.]? (?:I'll|I will)|sorry (?:for|to) (?:the noise|wast\w+))\b/i;
const OBJECTION =
  /\?|\b(?:but|however(?!,? you)|still|disagree)\b|(?:n't|\bnot) (?:\w+ )?(?:agree(?![^.]{0,20} more)|make|think)\b/i;
const AGREEMENT = /\b(?:lgtm|looks? (?:\w+ )?(?:good|fine|ok|okay)|ack(?:ed)?)\b/i;
/** Each of these is all that a reply says, but for thanks and a name. */
const BARE_OK =
  /^(?:[Tt]hanks[,.!] )?(?:(?:This|That|It|Th(?:e|is) (?:patch|series))(?: is|'s) )?(?:[Oo][Kk](?:ay)?|[Ff]ine)(?: (?:by|with|for) me)?(?:[,.!]* [Tt]hank(?:s| you))?[,.!]*(?: -*[A-Z]\S*){0,2}$/;
const BARE_THANKS =
  /^(?:(?:[Gg]reat|[Cc]ool|[Mm]any),? )?(?:[Tt]hank(?:s| you)|[Tt]hxs?)(?: a lot| all| both| very much| for (?:\w+ ){0,2}(?:review\w*|care|patch|this))?[,.! :)]*(?: -*[A-Z]\S*){0,2}$/;
const SECONDING = /(?:^|\s)\+1[.,!]?(?:\s|$)/;
const RESERVATION =
  /\?|\b(?:but|however|except|apart|otherwise|rest|please|should|could|needs?|not|nit|once|if|with)\b|n't\b/i;

export function isBot({ name, email }: Person): boolean {
  return (BOT_ADDRESS.test(email ?? '') && !NOT_BOT.test(email ?? '')) || BOT_NAME.test(name ?? '');
}

/** A mail that quotes nothing is tied to its thread by a header alone, which anyone can copy. */
function isUnrelated({ mail, subject, sections: [body] }: Analysis, text: string): boolean {
  if (SPAM.test(text)) return true;
  const { lines = [], files = [] } = body ?? {};
  if (files.length > 0 || lines.some(isQuoted) || unmarkedQuoteStart(lines) < lines.length) return false;
  const isFlagged = [mail.header.value('x-spam-flag'), mail.header.value('x-spam-status')].some((value) =>
    /^yes/i.test(value),
  );
  return isFlagged || !(subject.isReply || subject.isTagged || mail.fromWebArchive || !mail.subject);
}

function readProse(text: string): Intent {
  const isShort = text.split(/\s+/, SHORT_REPLY_WORDS + 1).length <= SHORT_REPLY_WORDS;
  if (PROMISE.test(text)) return 'promise';
  if (isShort && GIVING_UP.test(text) && !text.includes('?')) return 'promise';
  if (isShort && PING.test(text)) return 'ping';
  if (isShort && (BARE_OK.test(text) || (AGREEMENT.test(text) && !RESERVATION.test(text)))) return 'ok';
  if (isShort && SECONDING.test(text) && !RESERVATION.test(text)) return 'seconding';
  if (isShort && BARE_THANKS.test(text)) return 'acknowledgement';
  if (OBJECTION.test(text)) return 'remark';
  if (CONCESSION.test(text) || (isShort && ASSENT.test(text))) return 'concession';
  if (WILL_LOOK.test(text)) return isShort ? 'acknowledgement' : 'concession';
  return 'remark';
}

export function intentOf(analysis: Analysis): Intent {
  const { mail, kind, trailers, sections } = analysis;
  if (isBot(mail.from) || isAutoReply(mail) || analysis.isNotification) return 'automatic';
  if (kind === 'other' && isBounce(mail)) return 'automatic';
  if (kind !== 'reply') return COMMITTED_TAG.test(mail.subject ?? '') ? 'applied' : 'remark';
  const reviews = trailers.filter(isReview).flatMap(splitCombined);
  const sentences = ownSentences(sections[0]);
  const text = sentences.join(' ');
  const verdict = verdictOf(sentences, text);
  if (reviews.some(({ key }) => key === 'Nacked-by'))
    return verdict?.startsWith('withdrawal') ? verdict : 'remark';
  if (reviews.length > 0)
    return verdict?.startsWith('applied') || verdict === 'needless' ? verdict : 'approval';
  if (verdict) return verdict;
  const intent = readProse(text);
  return intent !== 'ok' && intent !== 'ping' && isUnrelated(analysis, text) ? 'unrelated' : intent;
}
