// Sorts what was said about a patch into the reviewers' remarks and the answers to each.
import { group } from 'd3-array';
import {
  hasReservation,
  isRequest,
  needsAnswer,
  sentencesOf,
  tellsOfApplying,
  tellsOfEdit,
} from './courtesy.ts';
import type { PlacedRemark, Reply } from './place.ts';

/** Who sent a reply, and what the reply does as a whole. */
export interface Voice {
  /** Equal for all replies of one person. */
  person: string;
  isAuthor: boolean;
  /** It says that the patch was applied. Its notes then tell what was changed on the way. */
  hasApplied: boolean;
  /** It agrees with a review, or promises a new version. */
  concedes: boolean;
  /** It only pings, thanks or promises to look. */
  isAside: boolean;
}

export interface Exchange {
  remark: PlacedRemark;
  /** All that followed from it, in reading order. */
  replies: PlacedRemark[];
  isAnswered: boolean;
}

const SECONDING =
  /^(?:\+1|(?:yes|yep|yeah|right|indeed|true|exactly|also|and|(?:I )?(?:\w+ )?agreed?|good (?:point|catch|idea)|same)\b|\w+ (?:is |should |could )?also\b)/i;
const COVERS_THE_REST =
  /\b(?:all|rest|other|others|remaining|your|these|both)\b(?: \w+){0,3} (?:comments|remarks|suggestions|points|nits|notes|issues|changes|feedback)\b|\b(?:with|fix|address|to|for|do) (?:the rest|all of|everything|them all|all the)\b|\bthe rest\b.{0,30}\b(?:ok|fine|agree|will|clear|sense)|\b(?:drop|ignore|withdraw) (?:this|the) (?:patch|series)/i;
const THANKS_FOR_REVIEW = /\bthank.{0,30}\b(?:review|comments|feedback|suggestions)/i;
const TAKES_BACK =
  /\b(?:never ?mind|(?:please )?(?:ignore|disregard|scratch) (?:my|this|that|the)|I was wrong|my (?:bad|mistake)|I (?:missed|overlooked|misread)|(?:ah|oh|now),? I see)\b/i;
const WITH_CHANGES =
  /\b(?:fix(?:ed|es)|chang(?:ed|es?)|adjust\w+|amended|tweak\w*|suggest\w+|addressed|corrected|(?:pushed|merged|applied) with)\b/i;

const PRAISE = /^\+1\b/;
const SUGGESTS = /\b(?:should|could|would|might|maybe|nit|worth)\b|'d\b/i;
const WILL_APPLY =
  /\bI(?:'ll| will|'d like to|'m going to| am going to| plan to) (?:\w+ )?(?:merge|push|apply)\b/i;
const REPEATS =
  /^(?:\w+\W+){0,3}(?:as well|too|ditto|likewise|(?:same|also|and) (?:here|this)|here also)\W*$/i;

/** An answer stands at most this many quoted lines under the start of its remark. */
const MAX_QUOTED_PAST = 20;

const says = (words: RegExp, { lines }: PlacedRemark) => words.test(sentencesOf(lines).join(' '));

function isAnswer(piece: PlacedRemark, voice: Voice, reviewer: Voice | undefined): boolean {
  if (voice.isAuthor) return true;
  return voice.person === reviewer?.person
    ? says(TAKES_BACK, piece)
    : !says(SECONDING, piece) || says(/\bbut\b/i, piece);
}

/** Some people answer under the code, and either cut out the remark that was on it or quote a little past it. */
function findNear({ place, quote, lines }: PlacedRemark, above: Exchange[]): Exchange | undefined {
  const beside =
    place && above.find(({ remark }) => remark.place?.file === place.file && remark.place.row === place.row);
  if (beside || !needsAnswer(lines)) return beside ?? undefined;
  const quoted = new Set(quote.slice(-MAX_QUOTED_PAST).map(({ text }) => text.trim()));
  return above.findLast(({ remark }) => quoted.has(remark.lines[0]?.trim() ?? ''));
}

/** The part of a reply that answers a whole review, as "Thanks, I'll fix it all in v2" does. */
function findAnswerToAll(said: PlacedRemark[], voice: Voice, quotesRemark: boolean) {
  if (voice.hasApplied || said.some(({ lines }) => tellsOfApplying(lines))) {
    const fixed = said.find((piece) => says(WITH_CHANGES, piece));
    if (fixed) return fixed;
  }
  if (!voice.isAuthor) return undefined;
  // Some mail programs put the whole answer above the quote.
  const isGeneral = quotesRemark
    ? voice.concedes && said.length === 1 && said.every((piece) => says(THANKS_FOR_REVIEW, piece))
    : !voice.isAside;
  return said.find((piece) => says(COVERS_THE_REST, piece)) ?? (isGeneral ? said.at(-1) : undefined);
}

function opensExchange(piece: PlacedRemark, { hasApplied }: Voice): boolean {
  const { lines, place, answers } = piece;
  if (hasApplied || tellsOfApplying(lines) || tellsOfEdit(lines) || (!place && says(WILL_APPLY, piece)))
    return isRequest(lines);
  if (says(PRAISE, piece)) return isRequest(lines) || says(SUGGESTS, piece);
  // Away from the diff, or in answer to someone's note, people often only talk.
  const mayBeTalk = answers !== null || !place;
  return !mayBeTalk || hasReservation(lines);
}

/** "Here as well" repeats the remark before it, and so shares its answer. */
function shareAnswers(exchanges: Exchange[]): void {
  exchanges.forEach((exchange, at) => {
    const before = exchanges[at - 1];
    if (exchange.isAnswered || !before?.isAnswered || before.remark.reply !== exchange.remark.reply) return;
    if (!says(REPEATS, exchange.remark)) return;
    exchange.replies.push(...before.replies);
    exchange.isAnswered = true;
  });
}

/** Replies for which `voiceOf` gives nothing, such as a bot's, are left out. */
export function findExchanges(all: PlacedRemark[], voiceOf: (reply: Reply) => Voice | undefined): Exchange[] {
  const exchanges: Exchange[] = [];
  const exchangeOf = new Map<PlacedRemark | null, Exchange>();
  /** The exchanges in which each reply has a part. */
  const joined = new Map<string | null, Set<Exchange>>();

  for (const [reply, pieces] of group(all, (piece) => piece.reply)) {
    const voice = voiceOf(reply);
    if (!voice) continue;
    const above = [...(joined.get(reply.parent) ?? [])];
    const own = new Set<Exchange>();
    joined.set(reply.messageId, own);
    const join = (exchange: Exchange, piece: PlacedRemark) => {
      exchange.replies.push(piece);
      exchange.isAnswered ||= isAnswer(piece, voice, voiceOf(exchange.remark.reply));
      if (!exchangeOf.has(piece)) exchangeOf.set(piece, exchange);
      own.add(exchange);
    };

    const said = pieces.filter(({ lines }) => sentencesOf(lines).length > 0);
    for (const piece of said) {
      const exchange = exchangeOf.get(piece.answers) ?? (voice.isAuthor ? findNear(piece, above) : undefined);
      if (exchange) join(exchange, piece);
      else if (voice.isAuthor || !needsAnswer(piece.lines)) continue;
      else if (above.length === 1 && above[0] && !piece.place && !piece.answers) join(above[0], piece);
      else if (opensExchange(piece, voice)) {
        const opened = { remark: piece, replies: [], isAnswered: false };
        exchanges.push(opened);
        exchangeOf.set(piece, opened);
        own.add(opened);
      }
    }

    const toAll = findAnswerToAll(said, voice, own.size > 0);
    if (!toAll) continue;
    for (const exchange of above.filter((each) => !own.has(each))) {
      join(exchange, toAll);
      exchange.isAnswered = true;
    }
  }
  shareAnswers(exchanges);
  return exchanges;
}
