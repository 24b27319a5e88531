import { footerStart } from '../mail/footer.ts';
import { withoutQuotes } from './quotes.ts';

/** Attributions, in-body headers and a diffstat. */
const FRAMING =
  /^From: |(?:wrote|writes):\s*$|^ \S[^|]{0,200}\| +(?:\d|Bin )|^ \d+ files? changed|^ \w+ mode \d/;

/** The lines of some prose that say something: no quote, signature or blank line. */
export function writtenLines(prose: string[]): string[] {
  const lines = withoutQuotes(prose);
  const end = footerStart(lines);
  const signature = lines.lastIndexOf('-- ', end - 1);
  return lines.slice(0, signature < 0 ? end : signature).filter((line) => line !== '' && !FRAMING.test(line));
}
