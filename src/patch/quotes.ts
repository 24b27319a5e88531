const FORWARDED =
  /^\s{0,4}-{2,20} ?(?:original message|forwarded message|ursprüngliche nachricht|message d'origine|邮件原件|原始邮件) ?-{2,20}\s*$/i;

export function isQuoted(line: string): boolean {
  return line.startsWith('>') || line.startsWith(' >');
}

/** Outlook repeats the old header, under a rule or none, and then the old body with no marks. */
function opensUnmarkedQuote(lines: string[], at: number): boolean {
  const line = lines[at] ?? '';
  return FORWARDED.test(line) || (line.startsWith('From: ') && !!lines[at + 1]?.startsWith('Sent: '));
}

/** Where a reply's unmarked copy of the earlier mail starts, or the length when there is none. */
export function unmarkedQuoteStart(lines: string[]): number {
  const start = lines.findIndex((_, at) => opensUnmarkedQuote(lines, at));
  if (start < 0) return lines.length;
  const firstBodyLine = lines.slice(lines.indexOf('', start) + 1).find((line) => line.trim() !== '');
  // When the copy is marked after all, the unmarked lines amid it are the sender's answers.
  return firstBodyLine !== undefined && isQuoted(firstBodyLine) ? lines.length : start;
}

/** What the sender wrote: no quoted line, and no copy of an earlier mail or of its header. */
export function withoutQuotes(lines: string[]): string[] {
  let inCopiedHeader = false;
  return lines.slice(0, unmarkedQuoteStart(lines)).filter((line, at) => {
    inCopiedHeader = inCopiedHeader ? line.trim() !== '' : opensUnmarkedQuote(lines, at);
    return !inCopiedHeader && !isQuoted(line);
  });
}
