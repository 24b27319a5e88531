import type { ArchiveEvent } from '../archive/events/read.ts';
import { isAboutSeries } from '../archive/events/enqueue.ts';
import { ALL_LISTS, linksOf } from './links.ts';

/** An event as receivers and the API get it. Its links are made now, since the public address can change. */
export function toPayload({ type, timestamp, data }: ArchiveEvent, origin: string) {
  const links = linksOf(data.lists[0] ?? ALL_LISTS);
  const { messageId, series, patches } = data;
  return {
    type,
    timestamp,
    data: {
      ...data,
      url: origin + (isAboutSeries({ type }) ? links.series(messageId) : links.mail(messageId)),
      mboxUrl: origin + (series ? links.seriesMbox(messageId) : `${links.mail(messageId)}raw`),
      checksUrl:
        data.state &&
        `${origin}${isAboutSeries({ type }) ? links.seriesApi(messageId) : links.api(messageId)}/checks`,
      patches: patches?.map((patch) => ({ ...patch, url: origin + links.mail(patch.messageId) })),
    },
  };
}
