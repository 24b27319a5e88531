import type { MailSource, SourceReader } from '../source.ts';
import { WebClient, withoutCredentials } from '../web/client.ts';
import { MAX_MBOX_BYTES } from '../web/mbox-download.ts';
import { Site } from './site.ts';
import { parseState } from './state.ts';
import { Sync } from './sync.ts';

export { isPipermailIndex } from './index-page.ts';

/** Pipermail needs far less to finish a mail that it has begun to write. */
const SETTLE_MS = 250;

export interface PipermailOptions {
  /** Older mail is left out. */
  since?: Date | null | undefined;
  web?: WebClient;
  maxVolumeBytes?: number;
  settleMs?: number;
  now?: () => number;
}

/**
 * A Mailman 2 archive on the web. Each read is one sync. It throws, after the mail that it could read, if the
 * index or the current volume fails. An older volume that fails is given as skipped and failed, and is tried again.
 */
export class PipermailSource implements MailSource {
  readonly name: string;
  private readonly index: URL;

  constructor(
    url: URL | string,
    private readonly options: PipermailOptions = {},
  ) {
    this.index = Object.assign(new URL(url), { hash: '' });
    if (!/\/$|\.html?$/.test(this.index.pathname)) this.index.pathname += '/';
    this.name = withoutCredentials(this.index).href;
  }

  async open(signal?: AbortSignal, stored?: string): Promise<SourceReader> {
    const { since, web = new WebClient(), maxVolumeBytes = MAX_MBOX_BYTES } = this.options;
    const { settleMs = SETTLE_MS, now = Date.now } = this.options;
    const closing = new AbortController();
    const signals = signal ? [signal, closing.signal] : [closing.signal];
    const site = new Site(this.index, web, maxVolumeBytes, AbortSignal.any(signals));
    const state = parseState(stored, since?.getTime() ?? null);
    return {
      generation: 1,
      readAfter: (position) => new Sync(site, state, settleMs, now()).batchesAfter(position),
      waitForMore: async () => false,
      close: () => closing.abort(),
    };
  }
}
