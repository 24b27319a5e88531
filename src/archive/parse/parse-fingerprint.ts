import type { CommitFingerprint, PatchFingerprint } from '../../git/fingerprint.ts';

export const parsePatchFingerprint = (json: string) => JSON.parse(json) as PatchFingerprint;

/** Reads the stored fingerprint of a commit. */
export const parseFingerprint = (json: string) => JSON.parse(json) as CommitFingerprint;
