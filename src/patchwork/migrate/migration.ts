// What the steps of one migration share.
import type { Extractor } from '../../archive/parse/extract.ts';
import type { State } from '../../query/tree.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { Cover, Patch, Project } from './answers.ts';
import type { PatchworkClient } from './client.ts';
import type { SiteClock } from './site-clock.ts';

export type SurveyedCover = Cover & { messageId: string };
/** `ourState` is the state there, in our terms. */
export type SurveyedPatch = Patch & { messageId: string; ourState: State };

/** All that a project has, in the order of its ids, without the mail itself. */
export interface Survey {
  project: Project;
  patches: SurveyedPatch[];
  covers: SurveyedCover[];
}

/** How many of each this run has added or changed. */
export const NO_CHANGES = {
  mails: 0,
  ids: 0,
  states: 0,
  delegates: 0,
  commitRefs: 0,
  archived: 0,
  addressed: 0,
  checks: 0,
  bundles: 0,
  profiles: 0,
};
export type Changes = typeof NO_CHANGES;

export interface Problem {
  /** `unread` is the only one that another run can mend. */
  code: 'id-taken' | 'set-here' | 'left-out' | 'unread';
  message: string;
}

export interface MigrationObserver {
  progressed?(step: 'list' | 'fetch' | 'set', done: number, total: number | null): void;
  resumed?(begun: string): void;
  noticed?(problem: Problem): void;
}

export interface Migration {
  store: Store;
  extractor: Extractor;
  client: PatchworkClient;
  clock: SiteClock;
  project: Project;
  list: string;
  keepsNoArchive: boolean;
  observer: MigrationObserver;
  changes: Changes;
  /** The names of the users that this run has taken over. */
  users: Set<string>;
  report(code: Problem['code'], message: string): void;
}

/** The name in a patch's history. Patchwork's patches do not say who set their fields. */
export const ACTOR = 'Patchwork';

export function* chunksOf<Item>(items: Item[], size: number): Generator<Item[]> {
  for (let at = 0; at < items.length; at += size) yield items.slice(at, at + size);
}
