const MAX_FOOTER_LINES = 14;
const MAX_STACKED_FOOTERS = 5;
const SEPARATOR_LINE = /^(?:_{20,}|--?)\s*$/;
const FOOTER_OPENING =
  /^(?:\S.{0,80} mailing list(?: -- |\s*$)|Mailing list info: |To unsubscribe\b|You received this message because)/;

/**
 * Returns the index of the first line of a mailing list's footer, or the line count if there is no footer.
 */
export function footerStart(lines: string[]): number {
  let end = lines.length;
  // A cross-posted mail collects one footer from each list.
  for (let stacked = 0; stacked < MAX_STACKED_FOOTERS; stacked++) {
    const from = Math.max(0, end - MAX_FOOTER_LINES);
    const tail = lines.slice(from, end);
    const separator = tail.findLastIndex(
      (line, at) => SEPARATOR_LINE.test(line) && isFooterOpening(tail[at + 1] ?? ''),
    );
    if (separator < 0) break;
    end = from + separator;
  }
  return end;
}

function isFooterOpening(line: string): boolean {
  // A line that starts with +, - or > belongs to a diff or a quote, even if it mentions a list.
  return !/^[+>-]/.test(line) && FOOTER_OPENING.test(line);
}
