import { MONTHS } from './date.ts';

const USER = String.raw`[\w.+=%-]`;
/**
 * Pipermail writes a sender as "user at host (Name)", with "at" in the list's language. Some translations have two
 * words, none, or no spaces. Without its charset, a word is a run of bytes.
 */
const SPELLED_SENDER = new RegExp(
  String.raw`^(${USER}+)( [^\s@<>()"]{1,12} | a bildua |(?: ?(?:[^\0-\u024f]{1,4}|[\x80-\xff]{2,12}) ?|  | at)(?=\S+ \())((?:[\w-]+\.)+[A-Za-z]{2,})(?= \(|$)`,
);
const FIELD = /^\s{0,8}(?:[\w-]{1,40}-by|cc|from) ?:/i;

export const ENGLISH_AT = ' at ';

/** Returns what stands for "@" in a From field, with its spaces, or null if the field is not Pipermail's. */
export function wordForAt(from: string): string | null {
  return SPELLED_SENDER.exec(from)?.[2] ?? (/^\S+ at \S+(?: \(|$)/.test(from) ? ENGLISH_AT : null);
}

export function withSenderRestored(from: string): string {
  const [spelled, user, , host] = SPELLED_SENDER.exec(from) ?? [];
  // A sender without a name has the address in its place too.
  return spelled ? from.replaceAll(spelled, `${user}@${host}`) : from;
}

/**
 * Writes the addresses in these lines as an English archive would. The word is common in prose, so it counts only
 * in angle brackets and in trailers.
 */
export function withEnglishAt(lines: string[], word: string): string[] {
  // Bytes that were not decoded look different in the header and in the body.
  const at = word.replace(/[\\^$.*+?[\]{}|]/g, '\\$&').replace(/[\x80-\xff]+/, String.raw`[^\0-\x7f]{1,12}`);
  const bracketed = new RegExp(String.raw`<(${USER}{1,64})${at}([\w.-]{1,200}\.[A-Za-z]{2,20})>`, 'g');
  const bare = new RegExp(String.raw`^(.*\w)${at}(?=[\w-]{1,63}\.\w)`);
  return lines.map((line) =>
    FIELD.test(line) && !/[<@]/.test(line)
      ? line.replace(bare, '$1 at ')
      : line.replace(bracketed, '<$1 at $2>'),
  );
}

/** The time that a volume covers, by its name. */
export function periodOf(name: string): [start: number, end: number] | null {
  const [, week, ...date] = /^(Week-of-Mon-)?(\d{4})([01]\d)([0-3]\d)$/.exec(name) ?? [];
  if (date.length > 0) {
    const [year = 0, month = 0, day = 0] = date.map(Number);
    return [Date.UTC(year, month - 1, day), Date.UTC(year, month - 1, day + (week ? 7 : 1))];
  }
  const [, year, quarter, monthName] = /^(\d{4})(?:q([1-4])|-([\p{L}%\d]{3,40}))?$/u.exec(name) ?? [];
  if (!year) return null;
  const month = MONTHS.indexOf(monthName?.slice(0, 3).toLowerCase() ?? '');
  // Of a month with a translated name, only the year is known.
  const [first, months] = quarter ? [3 * (Number(quarter) - 1), 3] : month < 0 ? [0, 12] : [month, 1];
  return [Date.UTC(Number(year), first), Date.UTC(Number(year), first + months)];
}
