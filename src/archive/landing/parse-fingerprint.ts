import type { Fingerprint } from '../../git/fingerprint.ts';

/** Reads the stored fingerprint of a patch or a commit. */
export function parseFingerprint(json: string): Fingerprint {
  return JSON.parse(json) as Fingerprint;
}
