// Which patches a reviewer says that a trailer is for.
import { ALL_PATCHES, isWholeSeries, readSelection, type Range, type Selection } from './patch-selection.ts';

/**
 * `unclear` names patches in words that were not understood. `part` names a part of whatever the reply answers,
 * as "for the driver changes" does, so it is clear under a patch and unclear under a cover.
 */
export type StatedScope = Selection | Exception | 'part' | 'unclear';

/** Without `ranges`, the exception is from whatever the reply answers. */
export interface Exception extends Partial<Selection> {
  except: Range[];
}

/** "For" opens a scope at the start of a clause or after an approval, but not in "thanks for the series". */
const FOR =
  /(?:^|[,;:(#[-] ?|\b(?:otherwise|so|but|and|anyway|also|only|just|that|tags?|lgtm|good|fine|ok|ack|me|add|by|applies|goes) )for /g;
/** "To" opens many other clauses, so it counts only before words that are understood. */
const TO = /(?:^|[,;:(] ?|\b(?:add|applies|tags?) )to /g;
const CLAUSE_START = /^[(#[]? ?|[,;:(#[] ?|\b(?:otherwise|so|thus|also|but|anyway|that|tested|reviewed) /g;
const APPROVAL =
  /^ (?:(?:all|both|also|now|generally) )?(?:lgtm|(?:looks?|seems?|is|are) (?:(?!not)\w+ ){0,2}(?:good|fine|ok|okay|great|correct|sane|reasonable)|are$|is$)/;
/** What may follow the patches' names without narrowing them, as "touching the driver" would. */
const SELECTION_END =
  /^ ?(?:$|[,.:;!()\]-])|^ (?:with|including|as well|too|also|only|you can|feel free|please|from me|i )/;
const EXCEPT =
  /\b(?:except(?:ing)?|excluding|but not|not(?= for)|apart from|aside from|other than|besides|minus|save|with the exception of|(?<=\b(?:all|patches|everything) )but)(?: for)? /g;
const NAMES_PATCHES =
  /\b(?:patch(?:es)?|commits?) ?#?\d|\b\d+\/\d+\b|#\d\b|\b(?:first|second|third|last|previous|next|following|remaining|other|some) (?:\w+ )?(?:patch(?:es)?|commits?)\b/;
const REST_OF_SERIES =
  /(?:^|[,;:(] ?|\b(?:for|but|and|otherwise) )(?:all )?(?:the )?(?:rest of (?:the|this|your) (?:patch[- ]?set|(?:patch[- ]?)?series|set|patches)|(?:other|remaining) patches(?: (?:in|of) (?:the|this) (?:patch[- ]?set|series|set))?)/;
const IS_REMARK = /\b(?:nits?|nit-?picks?|typos?|comments?|issues?|remarks?|suggestions?|notes?|minor)\b/;
const IDIOM =
  /^(?:me|it|us|you|now|sure|what|the record|example|instance|reference|completeness|an?|v\d+|next|-?rc)\b/;

function endsOfMatches(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].map((found) => text.slice(found.index + found[0].length));
}

const startsWithException = (rest: string) => rest.search(EXCEPT) === 1 || rest.startsWith(' but ');
const isEnd = (rest: string) => SELECTION_END.test(rest) || APPROVAL.test(rest) || startsWithException(rest);

/** "Patch 2 as well" adds to the patch that is answered. */
function withAnswered({ selection, rest }: { selection: Selection; rest: string }): Selection {
  if (isWholeSeries(selection) || !/\b(?:as well|too)\b/.test(rest)) return selection;
  return { ranges: [...selection.ranges, ['this', 'this']] };
}

/** Reads "for patches 1 and 2". `introducesTrailer` is false for a sentence that only stands near the trailer. */
function readFor(sentence: string, introducesTrailer: boolean): Selection | 'part' | 'unclear' | undefined {
  const afterTo = endsOfMatches(sentence, TO).filter(readSelection);
  const scopes = [...endsOfMatches(sentence, FOR), ...afterTo].flatMap(
    (text): (Selection | 'part' | 'unclear')[] => {
      const found = readSelection(text);
      if (found && isEnd(found.rest)) {
        // "For patch 3, I have a question" is about something else.
        const goesOn =
          /^,? (?:i|we|it|there|please)\b/.test(found.rest) && !/\b(?:good|fine|ok|add)\b/.test(found.rest);
        return goesOn ? ['part'] : [withAnswered(found)];
      }
      const [clause = ''] = text.split(/[,;]/);
      if (!introducesTrailer || IDIOM.test(text)) return [];
      return [
        /\b(?:patches|commits|series|patch-?set)\b/.test(clause) || NAMES_PATCHES.test(clause)
          ? 'unclear'
          : 'part',
      ];
    },
  );
  const understood = scopes.filter((scope) => typeof scope !== 'string');
  if (scopes.includes('unclear')) return 'unclear';
  // Of "for patch 1 it is wrong, but for patch 2:", it is not known which is meant.
  return new Set(understood.map((each) => JSON.stringify(each))).size > 1
    ? 'unclear'
    : (understood[0] ?? scopes[0]);
}

/** Reads "patches 1-4 look good" and "Both patches:". */
function readSubject(sentence: string, introducesTrailer: boolean): Selection | undefined {
  for (const text of endsOfMatches(sentence, CLAUSE_START)) {
    const found = readSelection(text);
    if (!found) continue;
    const named = text.slice(0, text.length - found.rest.length);
    // A bare "this", "all" or "2" can be anything.
    if (
      !/patches|commits|series|set|(?:patch|commit) ?#?\d|(?<!this) patch|\d ?(?:[-/,]|and) ?#?\d/.test(named)
    )
      continue;
    const standsAlone = /^ ?[.:,)\]]?$/.test(found.rest) || startsWithException(found.rest);
    // Under one patch, "nice patchset" is a pleasantry. It must lead up to the trailer, or stress the whole.
    const isMeant =
      introducesTrailer || !isWholeSeries(found.selection) || /whole|entire|all|both/.test(named);
    if (isMeant && (standsAlone || APPROVAL.test(found.rest))) return withAnswered(found);
  }
  return undefined;
}

/** Returns the patches that are left out, and the sentence without them. "Except for a typo" leaves none out. */
function takeExceptions(sentence: string): { except: Range[] | 'unclear'; remainder: string } {
  const except: Range[] = [];
  let remainder = sentence;
  for (const found of sentence.matchAll(EXCEPT)) {
    const text = sentence.slice(found.index + found[0].length);
    if (/^(?:this|that|these|those)\b(?! (?:patch|one\b))/.test(text)) continue;
    const named = readSelection(text);
    const [clause = ''] = text.split(/[,;:]/);
    if (
      named &&
      !isWholeSeries(named.selection) &&
      (isEnd(named.rest) || /^ (?:which|that|where)/.test(named.rest))
    ) {
      except.push(...named.selection.ranges);
      remainder = remainder.replace(found[0] + text.slice(0, text.length - named.rest.length), '');
    } else if (/\b(?:patch(?:es)?|commits?|ones?|\d+)\b/.test(clause) && !IS_REMARK.test(clause))
      return { except: 'unclear', remainder };
  }
  return { except, remainder: remainder.replace(/ +/g, ' ').trim() };
}

/** Reads "the rest of the series looks good", which leaves out the patch that is answered. */
function readRest(sentence: string, introducesTrailer: boolean): StatedScope | undefined {
  const found = REST_OF_SERIES.exec(sentence);
  if (!found || NAMES_PATCHES.test(sentence.replace(found[0], ''))) return undefined;
  const rest = sentence.slice(found.index + found[0].length);
  const isScope = APPROVAL.test(rest) || (introducesTrailer && SELECTION_END.test(rest));
  return isScope ? { ranges: [ALL_PATCHES], except: [['this', 'this']] } : undefined;
}

/** Reads the scope in the words around a trailer. Returns undefined if they state none. */
export function readScope(words: string, introducesTrailer: boolean): StatedScope | undefined {
  const { except, remainder } = takeExceptions(words.toLowerCase().replace(/\s+/g, ' ').trim());
  const ofRest = except.length === 0 ? readRest(remainder, introducesTrailer) : undefined;
  if (ofRest) return ofRest;
  const byFor = readFor(remainder, introducesTrailer);
  const scope = byFor === 'part' || !byFor ? (readSubject(remainder, introducesTrailer) ?? byFor) : byFor;
  if (except === 'unclear') return scope === undefined || scope === 'part' ? 'part' : 'unclear';
  if (except.length > 0) {
    if (typeof scope === 'object') return { ...scope, except };
    if (scope === undefined) return { except };
    return /\bfor (?:the )?(?:rest|others|remain)/.test(remainder)
      ? { ranges: [ALL_PATCHES], except }
      : 'unclear';
  }
  const mayNarrow =
    NAMES_PATCHES.test(remainder) || (introducesTrailer && /\b(?:parts?|bits)\b/.test(remainder));
  return scope ?? (mayNarrow && !IS_REMARK.test(remainder) ? 'part' : undefined);
}
