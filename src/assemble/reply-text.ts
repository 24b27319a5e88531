// What the sender of a reply wrote, without all that mail programs and employers add to it.
import { isAttribution, withoutQuotes } from '../patch/quotes.ts';
import { proseLines, type Section } from '../patch/section.ts';

/** Only the start of a long reply is read. */
const MAX_TEXT_LENGTH = 4000;
const SIGNATURE =
  /^(?:-- ?$|(?:(?:best|kind|warm|with|thanks (?:and|&)) )*regards\b.{0,20}$|\W*(?:important notice|confidential\w*|disclaimer)\b|\W*(?:this|the information in this) (?:e-?mail|message)\b.{0,80}\b(?:confidential|intended))/i;
const GREETING = /^(?:hi|hello|hey|dear)\b[^.?]{0,30}[,!]$|^(?:hi|hello)(?: \S+)?$/i;

/** A paragraph ends a sentence too, since short replies often have no full stop. */
export function ownSentences(body: Section | undefined): string[] {
  let text = '';
  for (const line of body ? withoutQuotes(proseLines(body)) : []) {
    if (text.length > MAX_TEXT_LENGTH || SIGNATURE.test(line)) break;
    const isAdded = line === '' || isAttribution(line) || (text.trim() === '' && GREETING.test(line));
    text += isAdded ? '\n' : `${line} `;
  }
  return text
    .slice(0, MAX_TEXT_LENGTH)
    .replaceAll('’', "'")
    .replace(/\bhttps?:\S*[^\s.,]/g, 'http')
    .split(/\n|(?<=[.!?]) /)
    .map((sentence) => sentence.trim())
    .filter(Boolean);
}
