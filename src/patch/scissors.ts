const SCISSORS = />8|8<|>%|%</;
/** Dashes and scissors, with the spaces that follow them. */
const PERFORATION = /(?:-|>8|8<|>%|%<)(?:[-\s]|>8|8<|>%|%<)*/g;
const MIN_WIDTH = 8;
/** Nobody draws a longer one. */
const MAX_WIDTH = 1000;

/**
 * Matches a line such as "-- >8 --", as git does: the perforation fills over a third of the line, and under
 * half of the perforation is white space.
 */
export function isScissors(line: string): boolean {
  if (line.length > MAX_WIDTH || !SCISSORS.test(line)) return false;
  // git counts the line feed as white space, and only the first character of scissors that end the line.
  const perforation = `${line}\n`.match(PERFORATION)?.join('') ?? '';
  const gaps = perforation.replace(/\S/g, '').length;
  const width = line.trim().replace(/(?:>8|8<|>%|%<)$/, '-').length;
  return width >= MIN_WIDTH && width < perforation.length * 3 && gaps * 2 < perforation.length;
}
