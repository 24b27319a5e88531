import { confirmReview, type Verdict } from '../archive/tracking/confirmations.ts';
import { printJson, printLines } from '../terminal/terminal.ts';
import { withReindexing } from './with-reindexing.ts';

export default async function confirm(
  messageId: string,
  verdict: Verdict,
  options: { reviewer?: string; note?: string; by: string; json?: boolean },
): Promise<void> {
  const made = await withReindexing((store) => confirmReview(store, messageId, { ...options, verdict }));
  if (options.json) return printJson(made);
  await printLines(`You ${made.text}. "patchtrail undo ${made.action}" takes that back.`);
}
