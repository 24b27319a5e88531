export const ALL_LISTS = 'all';

function segment(text: string): string {
  return encodeURIComponent(text.toWellFormed())
    .replaceAll('%40', '@')
    .replace(/['()!*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
}

/** The paths of one list's pages. They hold no character that a shell would read. */
export function linksOf(list: string) {
  const root = `/${segment(list)}/`;
  const mail = (messageId: string) => `${root}${segment(messageId)}/`;
  return {
    list,
    root,
    mail,
    feed: `${root}new.atom`,
    help: `${root}_/help`,
    search: (parameters: Record<string, string>) => `${root}?${new URLSearchParams(parameters).toString()}`,
    person: (email: string) => `${root}_/people/${segment(email.toLowerCase())}`,
    thread: (messageId: string) => `${mail(messageId)}T/`,
    series: (messageId: string) => `${mail(messageId)}series/`,
    seriesMbox: (messageId: string) => `${mail(messageId)}series.mbox`,
    api: (messageId: string) => `/api/v1/messages/${segment(messageId)}`,
    seriesApi: (messageId: string) => `/api/v1/series/${segment(messageId)}`,
  };
}

export type Links = ReturnType<typeof linksOf>;
