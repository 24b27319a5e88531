export const MAILED_PATHS = { link: '/_/link', unsubscribe: '/_/unsubscribe' };

/** A URL that a mail carries. `origin` must come from the settings, and never from a stranger's request. */
export const mailedUrl = (origin: string, kind: keyof typeof MAILED_PATHS, key: string) =>
  `${origin}${MAILED_PATHS[kind]}?key=${key}`;
