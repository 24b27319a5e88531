// Whether a repository's files may be served, and where its forge shows a commit.
import { isReadableByAnyone } from '../../git/mirror.ts';
import { isUrl, parseRemote } from '../../git/remote.ts';
import { markListDue, forgetRefsIn } from '../../store/bases/bases.ts';
import { loadRepositories, updateRepository, type RepositoryRow } from '../../store/landing/repositories.ts';
import type { Database } from '../../store/schema.ts';
import { isPrivateHost, isPublicAddress, systemResolver, type Resolver } from '../../webhooks/address.ts';
import { BadInput } from '../errors.ts';
import { isPublished } from '../settle/published.ts';
import { filterHashes } from '../../store/landing/commits.ts';

const COMMIT_PATHS: Record<string, string | undefined> = {
  'github.com': '/commit/{}',
  'codeberg.org': '/commit/{}',
  'gitlab.com': '/-/commit/{}',
  'gitlab.freedesktop.org': '/-/commit/{}',
  'git.kernel.org': '.git/commit/?id={}',
};

export function parseCommitUrl(template: string): string {
  const url = URL.parse(template.replaceAll('{}', 'ID'));
  const isWebPage = /^https?:\/\/\S+$/i.test(template) && url && !url.username && !url.password;
  if (isWebPage && template.includes('{}')) return template;
  throw new BadInput(
    'expected --commit-url to be an http or https URL without a login, and with {} for the id, as in https://git.example.org/project/commit/{}',
  );
}

/** The name of a private repository is not told, so only a public URL stands in for the operator's template. */
export function commitUrlOf({ path, commit_url, is_public }: RepositoryRow): string | null {
  const url = commit_url === null && is_public ? URL.parse(parseRemote(path).url) : null;
  const tail = url && COMMIT_PATHS[url.hostname];
  return tail ? `https://${url.hostname}${url.pathname.replace(/(?:\.git)?\/*$/, '')}${tail}` : commit_url;
}

/** Where a forge shows each of these commits, for those that a linked branch has. */
export async function readCommitUrls(db: Database, commits: (string | false | null | undefined)[]) {
  const ids = commits.filter((commit) => typeof commit === 'string');
  const urls = new Map<string, string>();
  for (const link of ids.length > 0 ? await loadRepositories(db) : []) {
    const template = commitUrlOf(link);
    if (template)
      for (const id of await filterHashes(db, link.id, ids)) urls.set(id, template.replaceAll('{}', id));
  }
  return urls;
}

/** A server in a private network may well ask for no login, so the host must be on the internet too. */
export async function isPublicUrl(
  { path, ref }: Pick<RepositoryRow, 'path' | 'ref'>,
  { signal, resolve = systemResolver }: { signal?: AbortSignal; resolve?: Resolver } = {},
): Promise<boolean> {
  const remote = isUrl(path) ? parseRemote(path) : undefined;
  if (!remote || remote.login || ['ssh', 'file'].includes(remote.transport)) return false;
  const { hostname } = new URL(remote.url);
  const found = isPrivateHost(hostname)
    ? []
    : await resolve(hostname.replace(/^\[|\]$/g, '')).catch(() => []);
  const isOnInternet = found.length > 0 && found.every(({ address }) => isPublicAddress(address));
  return isOnInternet && isReadableByAnyone(path, ref, signal);
}

/** Changes what decides whether a repository is published, and has its series' refs made or dropped. */
export async function setPublishing(
  db: Database,
  id: number,
  change: Partial<Pick<RepositoryRow, 'publish' | 'is_public'>>,
): Promise<void> {
  const before = (await loadRepositories(db)).find((row) => row.id === id);
  if (!before) return;
  await updateRepository(db, id, change);
  if (isPublished(before) === isPublished({ ...before, ...change })) return;
  await forgetRefsIn(db, id);
  await markListDue(db, before.list, true);
}
