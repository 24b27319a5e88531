import { DRAFT_FILE } from '../mail/reply.ts';
import { currentBasePath } from './base-path.ts';

/** The list name in a URL that stands for every list. */
export const ALL_LISTS = 'all';

export const API_DOCS = '/api/v1/docs';

/** The list that a search is limited to, given the list name in a URL. */
export function filterOf(list: string): string | undefined {
  return list === ALL_LISTS ? undefined : list;
}

export function encodeSegment(text: string): string {
  if (/^\w[\w.@-]*$/.test(text)) return text;
  // Clients resolve the segments "." and "..", even when percent-encoded. Routes take off the angle brackets.
  if (text === '.' || text === '..') return `%3C${text}%3E`;
  return encodeURIComponent(text.toWellFormed())
    .replaceAll('%40', '@')
    .replace(/['()!*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
}

/**
 * The paths of one list's pages, or their URLs if `base` is one. They can be pasted into a shell, since no special
 * character is left in them.
 */
export function linksOf(list: string, base = currentBasePath()) {
  const root = `${base}/${encodeSegment(list)}/`;
  const mail = (messageId: string) => `${root}${encodeSegment(messageId)}/`;
  return {
    list,
    root,
    mail,
    feed: `${root}new.atom`,
    mine: `${root}_/mine`,
    help: `${root}_/help`,
    search: (parameters: Record<string, string>) => `${root}?${new URLSearchParams(parameters).toString()}`,
    person: (email: string) => `${root}_/people/${encodeSegment(email.toLowerCase())}`,
    bundles: `${root}_/bundles`,
    bundle: (id: number) => `${root}_/bundles/${id}`,
    bundleMbox: (id: number) => `${root}_/bundles/${id}/bundle.mbox`,
    thread: (messageId: string) => `${mail(messageId)}T/`,
    threadFeed: (messageId: string) => `${mail(messageId)}t.atom`,
    series: (messageId: string) => `${mail(messageId)}series/`,
    comparison: (from: string, to: string) =>
      `${mail(to)}series/?${new URLSearchParams({ from }).toString()}#changes`,
    repair: (messageId: string) => `${mail(messageId)}repair/`,
    repairedMbox: (messageId: string) => `${mail(messageId)}repaired.mbox`,
    reply: (messageId: string) => `${mail(messageId)}#reply`,
    draft: (messageId: string) => `${mail(messageId)}${DRAFT_FILE}`,
    seriesMbox: (messageId: string) => `${mail(messageId)}series.mbox`,
    seriesMboxWithDependencies: (messageId: string) => `${mail(messageId)}series.mbox?dependencies=true`,
    api: (messageId: string) => `${base}/api/v1/messages/${encodeSegment(messageId)}`,
    seriesApi: (messageId: string) => `${base}/api/v1/series/${encodeSegment(messageId)}`,
  };
}

export type Links = ReturnType<typeof linksOf>;
