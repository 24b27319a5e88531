import type { SearchText } from '../../query/tree.ts';
import { withinTextLimits } from './text-limits.ts';
import { toVectors } from './tsvector.ts';

/** How each full-text index takes a mail's text. The work needs no database, so the parsing processes do it. */
export const TEXT_FORMS = {
  fields: (text: SearchText): string[] => withinTextLimits(text),
  vectors: (text: SearchText): string[] => toVectors(withinTextLimits(text)),
};

export type TextForm = keyof typeof TEXT_FORMS;
