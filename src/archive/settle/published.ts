import type { RepositoryRow } from '../../store/landing/repositories.ts';

/** Whether the files that a link's ref reaches may be served. Nothing of any other may be quoted to a reader. */
export function isPublished({ publish, is_public }: Pick<RepositoryRow, 'publish' | 'is_public'>): boolean {
  return (publish ?? is_public) === 1;
}
