import { createRequire } from 'node:module';
import type * as Mailparser from 'mailparser';

let loaded: typeof Mailparser | undefined;

/** Loading mailparser takes a tenth of a second, and most processes leave parsing to others. */
export function mailparser(): typeof Mailparser {
  return (loaded ??= createRequire(import.meta.url)('mailparser') as typeof Mailparser);
}
