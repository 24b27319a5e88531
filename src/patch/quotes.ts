const FORWARDED =
  /^\s{0,4}-{2,20} ?(?:original message|forwarded message|ursprüngliche nachricht|message d'origine|邮件原件|原始邮件) ?-{2,20}\s*$/i;

const ATTRIBUTION =
  /(?:wrote|writes|schrieb[^:]{0,80}|écrit ?|写道)[:：][-\s]*$|^On .*\d:\d\d|^From: .*@|^Date: .*\d:\d\d/;

/** Whether a line says whose words follow, as "On Monday, Ada wrote:" does. */
export const isAttribution = (line: string) => ATTRIBUTION.test(line.slice(-200));

export function isQuoted(line: string): boolean {
  return line !== '' && (line[0] === '>' || line.startsWith(' >'));
}

/** Outlook quotes a mail by repeating its header and then its body, without ">" marks. */
export function opensUnmarkedQuote(lines: string[], at: number): boolean {
  const line = lines[at] ?? '';
  if (line === '') return false;
  if (line[0] === 'F') return line.startsWith('From: ') && !!lines[at + 1]?.startsWith('Sent: ');
  return '- \t\xa0'.includes(line.charAt(0)) && FORWARDED.test(line);
}

/** Returns the index at which a quote without ">" marks starts, or the line count if there is none. */
export function unmarkedQuoteStart(lines: string[]): number {
  const start = lines.findIndex((_, at) => opensUnmarkedQuote(lines, at));
  // Zimbra opens a quote as Outlook does, but then marks its lines.
  if (start < 0 || isQuoted(lines[start + 1] ?? '')) return lines.length;
  const firstBodyLine = lines.slice(lines.indexOf('', start) + 1).find((line) => line.trim() !== '');
  // If the quoted body has ">" marks after all, the unmarked lines within it are the sender's answers.
  return firstBodyLine !== undefined && isQuoted(firstBodyLine) ? lines.length : start;
}

/** Returns the lines that the sender wrote, without quoted text and quoted headers. */
export function withoutQuotes(lines: string[]): string[] {
  const own = [];
  let inQuotedHeader = false;
  for (let at = 0, end = unmarkedQuoteStart(lines); at < end; at++) {
    const line = lines[at] ?? '';
    inQuotedHeader = inQuotedHeader ? line.trim() !== '' && !isQuoted(line) : opensUnmarkedQuote(lines, at);
    if (!inQuotedHeader && !isQuoted(line)) own.push(line);
  }
  return own;
}
