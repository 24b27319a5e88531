// When a failed check is evidence against a mail.
import type { VerificationRow } from '../../store/authenticity/schema.ts';
import {
  loadEarlierResults,
  loadLaterDoubts,
  loadVerifications,
  markReplay,
  setStanding,
} from '../../store/authenticity/verifications.ts';
import { indexLater } from '../../store/ingest/pending.ts';
import type { Database } from '../../store/schema.ts';

/** After one honest mail that failed a check, so many must pass it before a failure is evidence again. */
const RUN_OF_PASSES = 10;
const MAX_OVERTAKERS = 100;

export const hasPass = (checks: VerificationRow[]) => checks.some(({ result }) => result === 'pass');

/** Whether the sender's mail otherwise passes one of the checks that a copy has failed. */
export async function otherwisePasses(db: Database, failed: VerificationRow[]): Promise<boolean> {
  for (const check of failed) {
    const earlier = await loadEarlierResults(db, check, RUN_OF_PASSES);
    if (earlier.length > 0 && earlier.every((result) => result === 'pass')) return true;
  }
  return false;
}

/** Mail overtakes one that waits for DNS. It is judged here as if it had not. */
export async function judgeOvertakers(db: Database, pass: VerificationRow): Promise<void> {
  for (const check of await loadLaterDoubts(db, pass, MAX_OVERTAKERS)) {
    const isReplay = check.result === 'pass';
    if (isReplay) await markReplay(db, check);
    const isSuspect =
      !hasPass(await loadVerifications(db, [check.raw])) && (await otherwisePasses(db, [check]));
    if (isSuspect) await setStanding(db, [check.raw], 'suspect');
    if (isSuspect || isReplay) await indexLater(db, [{ raw: check.raw, isNews: false }]);
  }
}
