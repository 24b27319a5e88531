import type { CommitFingerprint, Fingerprint, PatchFingerprint } from '../../git/fingerprint.ts';

// Until it is made again, a fingerprint from format 1 has only the fields that patches and commits share.

export function parsePatchFingerprint(json: string): PatchFingerprint {
  const stored = JSON.parse(json) as Fingerprint | PatchFingerprint;
  if ('topic' in stored) return stored;
  return {
    sender: stored.author,
    isRelayed: false,
    delivered: null,
    inverse: '',
    added: [],
    removed: [],
    removedShare: 0,
    topic: [],
    needs: [],
    creates: [],
    ...stored,
  };
}

/** Reads the stored fingerprint of a commit. */
export function parseFingerprint(json: string): CommitFingerprint {
  const stored = JSON.parse(json) as Fingerprint | CommitFingerprint;
  if ('tips' in stored) return stored;
  return { ...stored, committer: { name: null, email: null }, signers: [], tips: [], isMerge: false };
}
