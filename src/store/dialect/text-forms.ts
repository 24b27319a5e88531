import type { SearchText } from '../../query/tree.ts';
import { withinTextLimits } from './text-limits.ts';
import { toRankedVector, toVectors } from './tsvector.ts';

/** How each full-text index takes a mail's text and terms. The work needs no database, so the parsing processes do it. */
export const TEXT_FORMS = {
  fields: (text: SearchText, levels: string[][]): string[] => [
    ...withinTextLimits(text),
    ...levels.map((terms) => terms.join(' ')),
  ],
  vectors: (text: SearchText, levels: string[][]): string[] => [
    ...toVectors(withinTextLimits(text)),
    toRankedVector(levels),
  ],
};

export type TextForm = keyof typeof TEXT_FORMS;
