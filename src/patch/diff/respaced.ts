import type { Damage } from './model.ts';

/** A text with a mailer's spacing undone, and the index that each of its lines had before. */
export interface Respaced {
  lines: string[];
  origins: number[];
  damage: Damage[];
}

const NBSP = '\u00a0';

function isDoubleSpaced(lines: string[], hunk: number): boolean {
  const isBlank = (at: number) => lines[at] === '';
  return isBlank(hunk - 1) && isBlank(hunk + 1) && /^\+\+\+\s/.test(lines[hunk - 2] ?? '');
}

/**
 * Mailers that compose in HTML put a blank line after each line, or make every space non-breaking, so that
 * even the diff's headers cannot be read. Returns null if the first hunk shows neither problem.
 */
export function undoHtmlSpacing(lines: string[]): Respaced | null {
  const hunk = lines.findIndex((line) => line.startsWith('@@') && /^@@\s-\d/.test(line));
  if (hunk < 0) return null;
  const hasNbsp = lines[hunk]?.[2] === NBSP;
  const isDoubled = isDoubleSpaced(lines, hunk);
  if (!hasNbsp && !isDoubled) return null;

  const respaced: Respaced = { lines: [], origins: [], damage: [] };
  if (isDoubled) respaced.damage.push('whitespace');
  if (hasNbsp) respaced.damage.push('nbsp');
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    respaced.lines.push(hasNbsp ? line.replaceAll(NBSP, ' ') : line);
    respaced.origins.push(at);
    if (isDoubled && lines[at + 1] === '') at++;
  }
  return respaced;
}
