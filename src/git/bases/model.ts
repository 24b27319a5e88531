/** In the order in which they are tried. docs/landing.md says what each means. */
export const BASE_EVIDENCE = ['declared', 'blobs', 'landed', 'date', 'dependency', 'nearby', 'tip'] as const;
export type BaseEvidence = (typeof BASE_EVIDENCE)[number];

/** What the mail of a patch says about where it applies. */
export interface PatchClues {
  /** The id, perhaps abbreviated, that each file has before the patch. It is null if the patch gives none. */
  blobs: [path: string, blob: string | null][];
}
