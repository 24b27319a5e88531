import type { ViewParser } from './parse-views.ts';

/** An import asks for no view, and so is spared their modules. */
export const parseViewsLazily: ViewParser = async (mails, request) =>
  (await import('./parse-views.ts')).parseViews(mails, request);
