const MAX_FOOTER_LINES = 14;
const MAX_STACKED_FOOTERS = 5;
const RULE = /^(?:_{20,}|--? ?)\r?$/;
const FOOTER_OPENING =
  /^(?:\S.{0,80} mailing list(?: -- |\s*$)|Mailing list info: |To unsubscribe\b|You received this message because)/;

/** The index of the first line that a list added to the end of a body, or the body's length. */
export function footerStart(lines: string[]): number {
  let end = lines.length;
  // A cross-posted mail collects one footer from each list.
  for (let stacked = 0; stacked < MAX_STACKED_FOOTERS; stacked++) {
    const from = Math.max(0, end - MAX_FOOTER_LINES);
    const tail = lines.slice(from, end);
    const rule = tail.findLastIndex((line, at) => RULE.test(line) && isFooterOpening(tail[at + 1] ?? ''));
    if (rule < 0) break;
    end = from + rule;
  }
  return end;
}

function isFooterOpening(line: string): boolean {
  // A leading sign means a line of a diff that happens to speak of a list.
  return !/^[+>-]/.test(line) && FOOTER_OPENING.test(line);
}
