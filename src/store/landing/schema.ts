import type { Generated } from 'kysely';
import type { MatchEvidence, Relation } from '../../git/match.ts';
import type { CorrectionKind } from '../durable-schema.ts';

type Bit = 0 | 1;

export interface CommitRow {
  repository: number;
  hash: string;
  committed: number;
  reverts: string | null;
  title: string;
  /** The `Fingerprint` as JSON, or null for a commit that was skipped because objects are missing. */
  fingerprint: string | null;
  is_merge: Bit;
  /** 1 if an earlier release read it, so that the next sync must read it again. */
  is_outdated: Bit;
}

export interface CandidateRow {
  commit_id: number;
  message: number;
  relation: Relation;
  evidence: MatchEvidence;
  similarity: number;
  closeness: number;
  /** The `Overlap` as JSON. */
  overlap: string | null;
  /** The `HeldParts` as JSON, if the commit stands for some of the mail's several commits. */
  parts: string | null;
}

export interface CorrectionRow {
  id: Generated<number>;
  message_id: string;
  kind: CorrectionKind;
  /** The Message-ID of the earlier series, or a full commit id. With `not-landed`, null stands for every commit. */
  target: string | null;
  note: string | null;
  actor: string;
  created: number;
  /** 0 once it has been replaced or withdrawn. */
  is_latest: Bit;
}

export interface MatchRow {
  commit_id: number;
  message: number;
  evidence: MatchEvidence;
  similarity: number;
  closeness: number;
  /** 1 if the commit was made from this mail, and 0 if from another revision or copy of it, or if it overtook it. */
  landed: Bit;
  /** How the commit differs from the patch; null until a sync has worked it out. */
  edits: string | null;
}

export interface RepositoryKeyRow {
  repository: number;
  /** In lower case. */
  address: string;
  /** An ed25519 key, in base64. */
  key: string;
}

export interface LandingTables {
  repository_keys: RepositoryKeyRow;
  unmatched: { message: number; is_news: Bit };
  /** The `Fingerprint` of each patch, as JSON. */
  patch_fingerprints: { message: number; fingerprint: string };
  patch_keys: { key: number; owner: number };
  commits: CommitRow & {
    id: Generated<number>;
    /** 1 for an outdated commit whose paths are not in `commit_files`. */
    lacks_paths: Generated<Bit>;
  };
  commit_keys: { key: number; owner: number };
  /** Every relation between a mail and a commit. `matches` holds what was chosen from them. */
  candidates: CandidateRow;
  matches: MatchRow;
  corrections: CorrectionRow;
  /** The paths that each commit adds or removes. `name` is the lookup key of the path's last part. */
  commit_files: { commit_id: number; name: number; path: string };
  /** The paths that each patch needs or creates. `key` is the lookup key of the whole path. */
  patch_files: { message: number; name: number; key: number; path: string; creates: Bit };
  /** The repositories whose files are all known, for patches that were sent after `since`. */
  known_files: { repository: number; since: number };
  /** The patches that are for another project. */
  foreign_patches: { message: number };
}
