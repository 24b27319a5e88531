/** Pipermail writes a sender as "user at host (Name)", with "at" in the list's language. */
const TRANSLATED_SENDER = /^([\w.+=%-]+) ([^\s@<>()"]{1,12}) ((?:[\w-]+\.)+[A-Za-z]{2,})(?= \(|$)/;
const BRACKETED = /<([\w.+=%-]{1,64}) [^\s@<>]{1,12} ([\w.-]{1,200}\.[A-Za-z]{2,20})>/g;
const FIELD = /^\s{0,8}(?:[\w-]{1,40}-by|cc|from) ?:/i;

/** Returns the word that stands for "@" in a From field, or null if the field is not Pipermail's. */
export function wordForAt(from: string): string | null {
  return TRANSLATED_SENDER.exec(from)?.[2] ?? (/^\S+ at \S+(?: \(|$)/.test(from) ? 'at' : null);
}

export function withSenderRestored(from: string): string {
  const [spelled, user, , host] = TRANSLATED_SENDER.exec(from) ?? [];
  // A sender without a name has the address in its place too.
  return spelled ? from.replaceAll(spelled, `${user}@${host}`) : from;
}

/**
 * Writes the addresses in a line as an English archive would. The word is common in prose, so it counts only
 * in angle brackets and in trailers.
 */
export function withEnglishAt(line: string, word: string): string {
  const bracketed = line.replace(BRACKETED, '<$1 at $2>');
  if (!FIELD.test(line) || /[<@]/.test(line)) return bracketed;
  const at = line.lastIndexOf(` ${word} `);
  const host = line.slice(at + word.length + 2);
  return at >= 0 && /^[\w-]+\.\w/.test(host) ? `${line.slice(0, at)} at ${host}` : line;
}
