import { confirmReview, describeConfirmation, type Verdict } from '../archive/tracking/confirmations.ts';
import { printJson, printLines } from '../terminal/terminal.ts';
import { withExistingStore } from './with-store.ts';

export default async function confirm(
  messageId: string,
  verdict: Verdict,
  options: { reviewer?: string; note?: string; by: string; json?: boolean },
): Promise<void> {
  const made = await withExistingStore((store) => confirmReview(store, messageId, { ...options, verdict }));
  if (options.json) return printJson(made);
  await printLines(
    `You ${describeConfirmation(verdict, made.sender, made.reviewer)}. "patchtrail undo ${made.action}" takes that back.`,
  );
}
