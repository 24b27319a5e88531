// Whose a patatt key is. The key in a mail's own header proves only that the same key signed other mail.
import { isSignedBy } from '../../mail/developer-signature.ts';
import {
  findFirstUse,
  hasMailBefore,
  loadKeyUses,
  loadRepositoryKeys,
} from '../../store/authenticity/verifications.ts';
import type { Database } from '../../store/schema.ts';
import { DAY_MS } from '../../store/time.ts';
import type { ExtractedMail } from '../parse/extract.ts';

/** Long enough for the owner of an address to notice that someone else signs with it. */
const LONG_USE_MS = 7 * DAY_MS;
const MAX_KEYS_OF_SENDER = 20;

interface PatattCheck {
  result: 'pass' | 'new-key' | 'fail';
  key: string | null;
  /** A new key that may become the sender's. It is a successor if their other keys have been silent since it appeared. */
  candidate?: { key: string; isEstablished: boolean; isSuccessor: boolean };
}

/** Returns undefined if the sender has not signed the mail. `batch` are the mails that are indexed with it. */
export async function checkPatatt(
  db: Database,
  mail: ExtractedMail,
  arrived: number,
  batch: ExtractedMail[],
): Promise<PatattCheck | undefined> {
  const { sender } = mail.columns;
  if (!mail.signatures?.length) return undefined;
  const named = await loadRepositoryKeys(db, sender);
  const uses = await loadKeyUses(db, sender, MAX_KEYS_OF_SENDER);
  const known = [...named, ...uses.flatMap(({ key }) => key ?? [])];
  // The address in a signature is only a claim. The rules below say whose its key is.
  const own = mail.signatures.filter(
    ({ identity, key, isIntact, hasSendersName }) =>
      identity === sender || (isIntact && hasSendersName) || known.includes(key ?? ''),
  );
  if (own.length === 0) return undefined;
  const sound = own.filter(({ isIntact, hasUnsignedText }) => isIntact && !hasUnsignedText);
  const key = [...new Set([...known, ...own.flatMap((each) => each.key ?? [])])].find((each) =>
    sound.some((signature) => isSignedBy(signature, each)),
  );
  if (key === undefined) return { result: 'fail', key: null };

  // Where a repository names a person's keys, taking one out revokes it.
  if (named.length > 0) return { result: named.includes(key) ? 'pass' : 'new-key', key };
  if (uses.some((use) => use.key === key && use.passes)) return { result: 'pass', key };

  const first = await findFirstUse(db, sender, key);
  const cameFirst = async (copy: number) =>
    !batch.some(({ id, columns }) => id < copy && columns.sender === sender) &&
    !(await hasMailBefore(db, sender, copy));
  const isEstablished = !!first && (arrived - first.arrived >= LONG_USE_MS || (await cameFirst(first.raw)));
  const isSuccessor = isEstablished && !uses.some(({ passes, lastCopy }) => passes && lastCopy > first.raw);
  return { result: 'new-key', key, candidate: { key, isEstablished, isSuccessor } };
}
