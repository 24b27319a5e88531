const FORWARDED =
  /^\s{0,4}-{2,20} ?(?:original message|forwarded message|ursprüngliche nachricht|message d'origine|邮件原件|原始邮件) ?-{2,20}\s*$/i;

export function isQuoted(line: string): boolean {
  return line.startsWith('>') || line.startsWith(' >');
}

/** Outlook quotes a mail by repeating its header and then its body, without ">" marks. */
function opensUnmarkedQuote(lines: string[], at: number): boolean {
  const line = lines[at] ?? '';
  return FORWARDED.test(line) || (line.startsWith('From: ') && !!lines[at + 1]?.startsWith('Sent: '));
}

/** Returns the index at which a quote without ">" marks starts, or the line count if there is none. */
export function unmarkedQuoteStart(lines: string[]): number {
  const start = lines.findIndex((_, at) => opensUnmarkedQuote(lines, at));
  if (start < 0) return lines.length;
  const firstBodyLine = lines.slice(lines.indexOf('', start) + 1).find((line) => line.trim() !== '');
  // If the quoted body has ">" marks after all, the unmarked lines within it are the sender's answers.
  return firstBodyLine !== undefined && isQuoted(firstBodyLine) ? lines.length : start;
}

/** Returns the lines that the sender wrote, without quoted text and quoted headers. */
export function withoutQuotes(lines: string[]): string[] {
  let inQuotedHeader = false;
  return lines.slice(0, unmarkedQuoteStart(lines)).filter((line, at) => {
    inQuotedHeader = inQuotedHeader ? line.trim() !== '' : opensUnmarkedQuote(lines, at);
    return !inQuotedHeader && !isQuoted(line);
  });
}
