import type { Hint } from '../query/hints.ts';
import { warn } from '../terminal/terminal.ts';

export function warnOfHints(hints: Hint[]): void {
  for (const { message, query } of hints)
    warn(query === null ? message : `${message}. Did you mean: ${query}`);
}
