/** The list name in a URL that stands for every list. */
export const ALL_LISTS = 'all';

function encodeSegment(text: string): string {
  return encodeURIComponent(text.toWellFormed())
    .replaceAll('%40', '@')
    .replace(/['()!*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
}

/** The paths of one list's pages. They can be pasted into a shell, since no special character is left in them. */
export function linksOf(list: string) {
  const root = `/${encodeSegment(list)}/`;
  const mail = (messageId: string) => `${root}${encodeSegment(messageId)}/`;
  return {
    list,
    root,
    mail,
    feed: `${root}new.atom`,
    help: `${root}_/help`,
    search: (parameters: Record<string, string>) => `${root}?${new URLSearchParams(parameters).toString()}`,
    person: (email: string) => `${root}_/people/${encodeSegment(email.toLowerCase())}`,
    thread: (messageId: string) => `${mail(messageId)}T/`,
    series: (messageId: string) => `${mail(messageId)}series/`,
    seriesMbox: (messageId: string) => `${mail(messageId)}series.mbox`,
    api: (messageId: string) => `/api/v1/messages/${encodeSegment(messageId)}`,
    seriesApi: (messageId: string) => `/api/v1/series/${encodeSegment(messageId)}`,
  };
}

export type Links = ReturnType<typeof linksOf>;
