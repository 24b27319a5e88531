import type { MailSource, SourceReader } from '../source.ts';
import { WebClient } from '../web/client.ts';
import type { ListState } from './schedule.ts';
import { Sync } from './sync.ts';

export interface HyperKittyOptions {
  /** Older mail is left out. */
  since?: number | null;
  web?: WebClient;
  now?: () => number;
}

/**
 * One list in Mailman 3's archive. Each read is one sync. It throws, after the mail that it could read, if the recent
 * days fail. A month that fails is given as skipped and failed, and is tried again.
 */
export class HyperKittySource implements MailSource {
  /** `name` is the URL of the list's page. */
  constructor(
    readonly name: string,
    private readonly options: HyperKittyOptions = {},
  ) {}

  async open(stop?: AbortSignal, stored?: string): Promise<SourceReader> {
    const { since = null, web = new WebClient(), now = Date.now } = this.options;
    const closing = new AbortController();
    const signal = AbortSignal.any([closing.signal, ...(stop ? [stop] : [])]);
    const state = stored ? (JSON.parse(stored) as ListState) : { months: {}, recent: [] };
    const job = { list: new URL(this.name), web, signal, since };
    return {
      generation: 1,
      readAfter: (position) => new Sync({ ...job, now: now() }, state).batchesAfter(position),
      waitForMore: async () => false,
      close: () => closing.abort(),
    };
  }
}
