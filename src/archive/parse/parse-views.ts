// What background jobs need from a stored mail. The daemon has these made in another process, under limits.
import { asError } from 'catch-unknown';
import { fingerprintMail, fingerprintPull } from '../../git/fingerprint.ts';
import { analyse, type Analysis } from '../../patch/analyse.ts';
import { readCommands } from '../../patch/commands.ts';
import { partsOf } from '../../patch/commits.ts';
import { toPatchView } from './patch-view.ts';
import { toEventMail } from './event-mail.ts';
import { decompress } from './compression.ts';
import { closestPart, describeEdits, type Committed } from './describe-edits.ts';
import type { Trailer } from '../../patch/trailers.ts';

const VIEWS = {
  event: toEventMail,
  patch: toPatchView,
  commands: readCommands,
  fingerprint: (analysis: Analysis) => {
    const { kind, patch } = analysis;
    return kind === 'pull' ? fingerprintPull(analysis) : patch && fingerprintMail(analysis, patch);
  },
  edits: (analysis: Analysis, { committed }: { committed: Committed }) =>
    analysis.patch && describeEdits(closestPart(analysis.patch, partsOf(analysis), committed), committed),
};

type ViewName = keyof typeof VIEWS;
export type View<N extends ViewName> = ReturnType<(typeof VIEWS)[N]>;
export type ViewRequest =
  | { view: 'event' | 'fingerprint' | 'commands' }
  | { view: 'patch'; trailers: Trailer[] }
  | { view: 'edits'; committed: Committed };

export interface CompressedMail {
  id: number;
  compressed: Uint8Array;
}

/** Parses mails, in this process or in another. A mail that cannot be parsed gives a reason. */
export type ViewParser = (
  mails: CompressedMail[],
  request: ViewRequest,
) => Promise<({ id: number; view: unknown } | { id: number; reason: string })[]>;

export const parseViews: ViewParser = async (mails, request) => {
  const results: Awaited<ReturnType<ViewParser>> = [];
  for (const { id, compressed } of mails) {
    try {
      results.push({
        id,
        view: VIEWS[request.view](await analyse(decompress(compressed)), request as never),
      });
    } catch (error) {
      results.push({ id, reason: asError(error).message });
    }
  }
  return results;
};
