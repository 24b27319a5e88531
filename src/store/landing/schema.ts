import type { Generated } from 'kysely';
import type { Evidence } from '../../git/match.ts';

type Bit = 0 | 1;

export interface CommitRow {
  repository: number;
  hash: string;
  committed: number;
  reverts: string | null;
  title: string;
  /** The `Fingerprint` as JSON, or null for a commit that was skipped because objects are missing. */
  fingerprint: string | null;
}

export interface MatchRow {
  commit_id: number;
  message: number;
  evidence: Evidence;
  similarity: number;
  closeness: number;
  /** Of the patches that match the commit, this is the one that it was made from. */
  landed: Bit;
  /** How the commit differs from the patch; null until a sync has worked it out. */
  edits: string | null;
}

export interface LandingTables {
  unmatched: { message: number; notify: Bit };
  /** The `Fingerprint` of each patch, as JSON. */
  patch_prints: { message: number; fingerprint: string };
  patch_keys: { key: number; owner: number };
  commits: CommitRow & { id: Generated<number> };
  commit_keys: { key: number; owner: number };
  matches: MatchRow;
}

/** The column by which each table is copied; see ../admin/tables.ts. */
export const LANDING_PAGED_BY = {
  unmatched: 'message',
  patch_prints: 'message',
  patch_keys: 'key',
  commits: 'serial',
  commit_keys: 'key',
  matches: 'commit_id',
} as const;
