import type { ArchiveEvent, EventMail } from '../archive/events/read.ts';
import { isAboutSeries } from '../archive/events/enqueue.ts';
import { ALL_LISTS, linksOf } from './links.ts';
import { withGitUrl } from '../archive/settle/series-ref.ts';

export interface EventData extends Omit<ArchiveEvent['data'], 'patches'> {
  /** The web page of the mail or series. */
  url: string;
  /** The whole series for `git am`, or only the mail if it is in no series. */
  mboxUrl: string;
  /** The same, after the patches that the series depends on and that have not landed. Null if it is in no series. */
  mboxWithDependenciesUrl: string | null;
  /** Where to post a check, or null if the mail cannot have checks. */
  checksUrl: string | null;
  patches?: (EventMail & { url: string })[];
}

/** An event as webhooks and the API give it. */
export interface EventPayload extends Pick<ArchiveEvent, 'type' | 'timestamp'> {
  data: EventData;
}

/** Adds the links when the event is sent and not when it is stored, because the public URL can change. */
export function toPayload({ type, timestamp, data }: ArchiveEvent, archiveUrl: string): EventPayload {
  const links = linksOf(data.lists[0] ?? ALL_LISTS, archiveUrl);
  const { messageId, series, patches } = data;
  return {
    type,
    timestamp,
    data: {
      ...withGitUrl(data, archiveUrl),
      url: isAboutSeries({ type }) ? links.series(messageId) : links.mail(messageId),
      mboxUrl: series ? links.seriesMbox(messageId) : `${links.mail(messageId)}raw`,
      mboxWithDependenciesUrl: series && links.seriesMbox(messageId, { dependencies: true }),
      checksUrl:
        data.state && `${isAboutSeries({ type }) ? links.seriesApi(messageId) : links.api(messageId)}/checks`,
      patches: patches?.map((patch) => ({ ...patch, url: links.mail(patch.messageId) })),
    },
  };
}
