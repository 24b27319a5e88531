// The names under which git fetches a series. They follow from its Message-ID, so every host has the same.
import { hash } from 'node:crypto';
import { encodeSegment } from '../phrases/segment.ts';

export interface SeriesRef {
  /** A path below the archive's URL, until `withGitUrl` has made it whole. */
  url: string;
  ref: string;
  commit: string;
  baseRef: string;
  /** This follows the latest revision. */
  latestRef: string;
}

/** A commit of a ref, and the Message-ID of the patch that it was made from. */
export type AppliedPatch = [messageId: string, commit: string];

export const SERIES_REFS = 'refs/series/';
/** A client keeps a ref as a file, whose name has at most 255 bytes. */
const MAX_NAME_LENGTH = 200;
const SHA256_LENGTH = 64;
/** What git refuses in a name, or a shell reads. */
const UNSAFE = /[^\w.@+=-]|^\.|\.(?=\.|$|lock$)/gu;

/** Repositories with different hashes cannot be served as one. */
export const REPOSITORY_NAMES = { sha1: 'series.git', sha256: 'series-sha256.git' };
export const formatOf = (commit: string) => (commit.length === SHA256_LENGTH ? 'sha256' : 'sha1');

/** The start of the names of a series' refs. */
export function refFolderOf(messageId: string): string {
  const escape = (text: string) => Buffer.from(text).toString('hex').replace(/../g, '%$&');
  const name = messageId.replace(UNSAFE, escape);
  return `${SERIES_REFS}${name.length > MAX_NAME_LENGTH ? hash('sha1', messageId) : name}/`;
}

/** The Message-ID in a ref's name, or in a prefix that has all of it. */
export function messageIdOfRef(ref: string): string | undefined {
  const name = ref.startsWith(SERIES_REFS) && /^([^/]+)\//.exec(ref.slice(SERIES_REFS.length))?.[1];
  try {
    return name ? decodeURIComponent(name) : undefined;
  } catch {
    return undefined;
  }
}

export function toSeriesRef(list: string, key: string, commit: string): SeriesRef {
  const folder = refFolderOf(key);
  const url = `/${encodeSegment(list)}/_/${REPOSITORY_NAMES[formatOf(commit)]}`;
  return { url, ref: `${folder}head`, commit, baseRef: `${folder}base`, latestRef: `${folder}latest` };
}

/** The archive's URL is added last, since it can change and differs between requests. */
export function withGitUrl<Item extends { git?: SeriesRef | null }>(item: Item, archiveUrl: string): Item {
  return item.git ? { ...item, git: { ...item.git, url: archiveUrl + item.git.url } } : item;
}
