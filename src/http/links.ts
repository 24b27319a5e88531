import { encodeSegment } from '../archive/phrases/segment.ts';
import { DRAFT_FILE } from '../mail/reply.ts';
import { currentBasePath } from './base-path.ts';

/** The list name in a URL that stands for every list. */
export const ALL_LISTS = 'all';

export const API_DOCS = '/api/v1/docs';

/** The list that a search is limited to, given the list name in a URL. */
export function filterOf(list: string): string | undefined {
  return list === ALL_LISTS ? undefined : list;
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
    why: (about: string, cursor?: string) =>
      `${root}_/why?${new URLSearchParams({ about, ...(cursor && { cursor }) }).toString()}`,
    similar: (messageId: string) => `${mail(messageId)}similar/`,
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
    seriesMbox(
      messageId: string,
      options: { dependencies?: boolean; remaining?: boolean; link?: boolean } = {},
    ) {
      const query = Object.entries(options).flatMap(([name, isOn]) => (isOn ? `${name}=true` : []));
      return `${mail(messageId)}series.mbox${query.length > 0 ? '?' : ''}${query.join('&')}`;
    },
    widened: (messageId: string, file: number, context: string) =>
      `${mail(messageId)}?file=${file}&context=${context}`,
    file: (messageId: string, file: number, side: string) => `${mail(messageId)}files/${file}/${side}`,
    api: (messageId: string) => `${base}/api/v1/messages/${encodeSegment(messageId)}`,
    seriesApi: (messageId: string) => `${base}/api/v1/series/${encodeSegment(messageId)}`,
  };
}

export type Links = ReturnType<typeof linksOf>;
