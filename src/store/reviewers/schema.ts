import type { MaintainerRole, PathPattern } from '../../git/maintainers.ts';

/** A section of a linked repository's MAINTAINERS file, numbered from 0. */
interface InSection {
  repository: number;
  section: number;
}

export interface MaintainerTables {
  /** The address is in lower case. */
  maintainers: InSection & { title: string; role: MaintainerRole; name: string | null; address: string };
  maintained_paths: InSection & Omit<PathPattern, 'excludes'> & { excludes: 0 | 1 };
}
