// Makes the requests to one pipermail archive. After the index, none leaves the archive's own URL.
import { peek, type Chunks } from '../chunks.ts';
import { mailFileStart, SNIFFED_BYTES } from '../files/mail-file.ts';
import {
  Refusal,
  withoutCredentials,
  type Answer,
  type Validators,
  type WebClient,
  type WebRequest,
} from '../web/client.ts';
import { WrongContent } from '../web/errors.ts';
import { MBOX_TIMEOUT_MS, spoolMbox } from '../web/mbox-download.ts';
import { charsetOfIndex } from './charset.ts';
import { readIndex } from './index-page.ts';
import type { Spool } from '../web/spool.ts';

/** A daily index of thirty years has 4 MB. */
const MAX_INDEX_BYTES = 16 * 1024 * 1024;
/** Last-Modified counts whole seconds, so a file of this age can change without changing it. */
export const FRESH_MS = 2000;

export interface Download {
  file: string;
  isUnchanged: boolean;
  validators: Validators;
  /** How long ago the file changed, by the server's clock. NaN if the server does not say. */
  ageMs: number;
}

export function isMissing(error: unknown): boolean {
  return error instanceof Refusal && [403, 404, 410].includes(error.status ?? 0);
}

function ageOf({ headers }: Answer<unknown>): number {
  return Date.parse(headers.get('date') ?? '') - Date.parse(headers.get('last-modified') ?? '');
}

function trustedValidators(answer: Answer<unknown>): Validators {
  const { validators, isUnchanged } = answer;
  return !isUnchanged && ageOf(answer) <= FRESH_MS ? { etag: validators.etag } : validators;
}

export class Site {
  /** The folder of the index, with the operator's credentials. */
  private base: URL;

  constructor(
    private readonly index: URL,
    private readonly web: WebClient,
    private readonly maxVolumeBytes: number,
    readonly signal: AbortSignal,
  ) {
    this.base = new URL('.', index);
  }

  urlOf(path: string): URL {
    return withoutCredentials(new URL(path, this.base));
  }

  /** `volumes` is null if the index has not changed. */
  async readIndex(validators: Validators | undefined) {
    const { index, signal } = this;
    const answer = await this.web.get(index, { signal, validators, maxBytes: MAX_INDEX_BYTES });
    const volumes = answer.isUnchanged ? null : readIndex(answer.body.toString());
    if (!answer.isUnchanged && !volumes)
      throw new WrongContent(
        "pipermail's index, which links to .txt or .txt.gz files,",
        answer.url,
        answer.body,
      );
    this.base = new URL('.', answer.url);
    if (
      this.base.hostname === index.hostname &&
      (this.base.origin === index.origin || this.base.protocol === 'https:')
    )
      Object.assign(this.base, { username: index.username, password: index.password });
    const isRedirected = answer.url.href !== withoutCredentials(index).href;
    return {
      volumes,
      charset: charsetOfIndex(answer.body),
      validators: trustedValidators(answer),
      isRedirected,
    };
  }

  /** Puts a volume's file into the spool, unpacked, unless it still matches the validators. */
  async download(file: string, validators: Validators | undefined, spool: Spool): Promise<Download> {
    const answer = await this.readVolume(file, validators, (body) =>
      spoolMbox(body, this.urlOf(file), spool),
    );
    const { isUnchanged } = answer;
    return { file, isUnchanged, validators: trustedValidators(answer), ageMs: ageOf(answer) };
  }

  /** Asks whether a file still is what was put into the spool. */
  async isStill({ file, validators }: Download, spool: Spool): Promise<boolean> {
    const { isUnchanged, body: size } = await this.readVolume(file, validators, async (body) => {
      const { head, rest } = await peek(body, SNIFFED_BYTES);
      let bytes = head.length - mailFileStart(head).noise;
      for await (const chunk of rest) bytes += chunk.length;
      return bytes;
    });
    return isUnchanged || size === spool.size;
  }

  readAttachment(path: string, maxBytes: number): Promise<Answer<Buffer>> {
    return this.web.get(new URL(path, this.base), { ...this.inside(), maxBytes, asStored: true });
  }

  private readVolume<T>(
    file: string,
    validators: Validators | undefined,
    consume: (body: Chunks) => Promise<T>,
  ) {
    const limits = { maxBytes: this.maxVolumeBytes, timeoutMs: MBOX_TIMEOUT_MS };
    return this.web.read(
      new URL(file, this.base),
      { ...this.inside(), ...limits, validators, gunzip: true },
      consume,
    );
  }

  private inside(): WebRequest {
    return { signal: this.signal, within: this.base };
  }
}
