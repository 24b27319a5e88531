type Bit = 0 | 1;

/** When a series is looked at next. */
export const DUE = { never: 0, onDemand: 1, backlog: 2, live: 3 } as const;

/** What was found for a series. */
export interface BaseResult {
  /** A hash of all that the base was worked out from, or null if it has not been. */
  inputs: string | null;
  /** The `Base` as JSON. */
  base: string | null;
  /** The base's commit and repository, by which a sync finds the bases that are gone. */
  hash: string | null;
  repository: number | null;
  /** 1 if it declares a base that no repository has yet. */
  awaits_declared: Bit;
  has_dependencies: Bit;
  /** A JSON list of the paths that it and its dependencies touch. */
  paths: string;
  applies: Bit | null;
  /** The `Conflict` as JSON. */
  conflict: string | null;
  /** A JSON list of the Message-IDs that were tried on the tip, or null if those are all of its patches. */
  remaining: string | null;
  /** The commit that its ref names, and a JSON list of `AppliedPatch`. Both are null unless its base is published. */
  head: string | null;
  commits: string | null;
  /** A hash of the trailers that replies gave, or null if nobody has tried to make its ref with those of today. */
  trailers: string | null;
  /** The `RepairOutcome` as JSON, once a reader has asked for it. */
  repair: string | null;
}

export interface BaseRow extends BaseResult {
  series: number;
  /** The ids and the states of its current mails, which tell when it has changed. */
  mails: string;
  states: string;
  is_open: Bit;
  due: (typeof DUE)[keyof typeof DUE];
  not_before: number;
  /** 1 if an event told that it was complete, so that another must tell its base. */
  is_live: Bit;
  /** 1 if the next result is no news, since it comes from old mail or a first sync. */
  is_quiet: Bit;
  /** A hash of the patches and the base that the last event told of. */
  announced: string | null;
}

export interface BaseTables {
  bases: BaseRow;
  /** The patches that look undamaged, but whose tabs the repository shows to have become spaces. */
  respaced_patches: { message: number };
}
