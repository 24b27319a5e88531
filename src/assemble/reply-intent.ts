// What a reply does to the discussion of a series. It may move the turn, but never closes anything: see docs/queue.md.
import { isAutoReply } from '../mail/notification.ts';
import type { Person } from '../mail/person.ts';
import type { Analysis } from '../patch/analyse.ts';
import { withoutQuotes } from '../patch/quotes.ts';
import { proseLines } from '../patch/section.ts';
import { isReview, splitCombined } from '../patch/trailers.ts';

/**
 * - `remark` is anything that is none of the others.
 * - `approval` is a Reviewed-by, Acked-by or Tested-by, or plain agreement.
 * - `seconding` is a bare "+1", which means whatever it answers.
 * - `applied` says that the patch was taken.
 * - `promise` announces a new version, or withdraws this one.
 * - `concession` accepts a remark, and asks nothing in return.
 * - `ping` only asks for attention, and `automatic` comes from a bot.
 */
export type Intent =
  'remark' | 'approval' | 'seconding' | 'applied' | 'promise' | 'concession' | 'ping' | 'automatic';

/** Only the start of a long reply is read. */
const MAX_TEXT_LENGTH = 4000;
/** A ping or plain agreement has a greeting, a sentence or two and a name. A longer reply says more. */
const SHORT_REPLY_WORDS = 45;

const BOT_ADDRESS =
  /(?:^|[-+._])(?:\w*bot|ci|agent|no-?reply|do-?not-?reply|patchwork|lkp|jenkins|mailer-daemon)(?:[-+._][^@]*)?@/i;
const BOT_NAME = /\b(?:(?:ro|build|sys|syz)?bot|CI)\b/i;
/** These end like a bot's address, but are surnames. */
const NOT_BOT = /(?:tal|ab|ca|cha)bot\b/i;
const ATTRIBUTION = /(?:wrote|writes|schrieb[^:]{0,80}|écrit ?|写道)[:：]\s*$|^On .*\d:\d\d/;
const PING =
  /\b(?:ping(?:ing)?|bump|gentle reminder|friendly reminder|any (?:\w+ ){0,2}(?:comments?|feedback|updates?|news|thoughts|progress|chance|objections?|reviews?)|(?:please|could \w+|can \w+) (?:\w+ ){0,2}(?:review|(?:have|take) a look))\b/i;
const PROMISE =
  /\b(?:(?:will|I'll|we'll|going to|let me|I can) (?:\w+ ){0,3}(?:re-?send|re-?spin|re-?post|re-?submit|re-?work|re-?write|rebase|send|post|submit|fix|change|update|address|remove|drop|add|move|do|split|rename|use|try|look|check)|(?:in|for) (?:the )?(?:next (?:version|revision|iteration)|v\d+)\b[^?]{0,40}\bwill|(?:please )?(?:ignore|disregard|drop) (?:this|it|these|the patch)|(?:can|should) be (?:ignored|dropped)|let's drop|self[- ]?nac?k)\b/i;
const WITHDRAWAL =
  /\b(?:(?:withdraw(?:ing)?|reject(?:ing)?|drop(?:ping)?|abandon(?:ing)?|forget(?: about)?|(?:don't|do not) (?:consider|merge|apply)) (?:this|my|the) (?:patch|patchset|series)|(?:withdraw(?:ing)?|rejecting|dropping) (?:this|it)|(?:patch|patchset|series) is (?:not|no longer) needed|never ?mind)\b/i;
/** The author's own verdict on the patch, which is read only in a short reply. */
const GIVING_UP =
  /\b(?:wrong (?:mailing )?list|(?:skip|ignore|discard|disregard|closing) (?:this|my)|(?:has|have|needs?) to be (?:ignored|dropped)|(?:as|is|be) (?:rejected|superseded)|(?:it's|it is|this is) (?:not needed|no longer needed|wrong))\b/i;
/** In a short reply, these leave no room for a defence of the patch. */
const ASSENT =
  /\b(?:(?:sounds|seems) (?:\w+ )?(?:good|reasonable|right|better|fine)|(?:good|better|great),? (?:solution|suggestion|approach|point)|I (?:see|understand)[,.!]|(?:understood|got it|that's fair)\b|yes,? please|sorry (?:\w+ )?(?:overlook|miss|forg[eo]t)\w*|(?:thanks|thank you)[^.]{0,30} (?:pointing|the point|the info|explanation|explaining|clarif\w+))|(?:^|[,.!] )(?:sure|noted)[.!]/i;
const CONCESSION =
  /\b(?:agreed?|you(?:'re| are) (?:\w+ )?(?:right|correct)|good (?:point|catch|idea)|makes? sense|fair enough|my (?:bad|mistake|fault)|thanks for (?:catching|spotting|pointing)|I (?:did )?(?:miss(?:ed)?|overlooked|forgot)|(?:ok|okay|sure|yes|right)[,.]? (?:I'll|I will)|sorry (?:for|to) (?:the noise|wast\w+))\b/i;
const OBJECTION =
  /\?|\b(?:but|however(?!,? you)|still|disagree)\b|(?:n't|\bnot) (?:\w+ )?(?:agree(?![^.]{0,20} more)|make|think)\b/i;
const APPLIED =
  /(?:^|[.,!] |\b(?:I|I've|we've|patch|patches|patchset|series|set|both|all|and|now|thanks,?) )(?:applied|merged|pushed|queued)\b/i;
const AGREEMENT = /\b(?:lgtm|looks? (?:\w+ )?(?:good|fine|ok|okay)|ack(?:ed)?)\b/i;
const SECONDING = /(?:^|\s)\+1[.,!]?(?:\s|$)/;
const RESERVATION =
  /\?|\b(?:but|however|except|apart|otherwise|rest|please|should|could|needs?|not|nit|once|if|with)\b|n't\b/i;

function isBot({ name, email }: Person): boolean {
  return (BOT_ADDRESS.test(email ?? '') && !NOT_BOT.test(email ?? '')) || BOT_NAME.test(name ?? '');
}

/** What the sender wrote, on one line and without the signature. */
function ownText({ sections: [body] }: Analysis): string {
  const lines = body ? withoutQuotes(proseLines(body)) : [];
  const signature = lines.findIndex((line) => line === '-- ' || line === '--');
  return lines
    .slice(0, signature < 0 ? undefined : signature)
    .filter((line) => line !== '' && !ATTRIBUTION.test(line.slice(-200)))
    .join(' ')
    .slice(0, MAX_TEXT_LENGTH)
    .replaceAll('’', "'")
    .trim();
}

export function intentOf(analysis: Analysis): Intent {
  const { mail, kind, trailers } = analysis;
  if (isBot(mail.from) || isAutoReply(mail) || analysis.isNotification) return 'automatic';
  if (kind !== 'reply') return 'remark';
  const reviews = trailers.filter(isReview).flatMap(splitCombined);
  if (reviews.length > 0) return reviews.some(({ key }) => key === 'Nacked-by') ? 'remark' : 'approval';

  const text = ownText(analysis);
  const isShort = text.split(/\s+/, SHORT_REPLY_WORDS + 1).length <= SHORT_REPLY_WORDS;
  if (isShort && APPLIED.test(text) && !RESERVATION.test(text.replace(/\bwith\b/gi, ''))) return 'applied';
  if (PROMISE.test(text) || WITHDRAWAL.test(text)) return 'promise';
  if (isShort && GIVING_UP.test(text) && !text.includes('?')) return 'promise';
  if (isShort && PING.test(text)) return 'ping';
  if (isShort && AGREEMENT.test(text) && !RESERVATION.test(text)) return 'approval';
  if (isShort && SECONDING.test(text) && !RESERVATION.test(text)) return 'seconding';
  const concedes = CONCESSION.test(text) || (isShort && ASSENT.test(text));
  return concedes && !OBJECTION.test(text) ? 'concession' : 'remark';
}
