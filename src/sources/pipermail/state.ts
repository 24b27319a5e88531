// What a pipermail source remembers between syncs. It is stored as JSON.
import type { Validators } from '../web/client.ts';

export interface VolumeState {
  /** The index's link and label when the volume was last due. */
  file: string;
  label: string;
  /** How many of its mails were read, and a hash of them, which shows whether the volume was made anew. */
  count: number;
  digest: string;
  /** The volume must be fetched again, whatever the index says. */
  isDue?: boolean;
  /** When it was first listed, or last made due because of its age. */
  dueAt?: number;
  /** How many syncs in a row have failed to read it, and when the first did. */
  failed?: { syncs: number; since: number } | undefined;
  /** The file that was last read. Its validators are kept only if all of it was read. */
  read?: { file: string; validators: Validators | undefined };
  /** The file had this size at this time, and did not end as a mail does. */
  unfinished?: { size: number; since: number } | undefined;
  /** The mails, by number, that were stored without an attachment that may yet be had. */
  lacking?: { mails: number[]; tries: number; retryAt: number } | undefined;
}

export interface SiteState {
  /** Another date takes other mail from the same volumes, so the state holds only for this one. */
  since: number | null;
  index?: Validators | undefined;
  /** What the index declares, or '' for nothing. Undefined until the index is read. */
  charset?: string;
  /** The volume that took new mail at the last sync. Undefined during the first sync. */
  current?: string;
  /** Oldest first. */
  volumes: Map<string, VolumeState>;
}

export function parseState(stored: string | undefined, since: number | null): SiteState {
  const state = stored ? (JSON.parse(stored) as SiteState) : undefined;
  return state?.since === since
    ? { ...state, volumes: new Map(state.volumes) }
    : { since, volumes: new Map() };
}

export function formatState(state: SiteState): string {
  return JSON.stringify({ ...state, volumes: [...state.volumes] });
}
