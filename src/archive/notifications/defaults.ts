// The help text shows these, and must not load the code that uses them.

/** In UTC. It is before the working day in Europe and America. */
export const DEFAULT_DIGEST_HOUR = 6;

/** After a rotation, requests are also signed with the old secret for this long. */
export const DEFAULT_OVERLAP_HOURS = 24;
export const MAX_OVERLAP_HOURS = 720;
