// Checks live mail against DNS before it is indexed, and outside the write lock.
import { hash } from 'node:crypto';
import { BADNAME, NODATA, NOTFOUND, Resolver } from 'node:dns/promises';
import { LRUCache } from 'lru-cache';
import pTimeout from 'p-timeout';
import { checkDkim, checkServerResults, type DomainCheck, type KeyLookup } from '../../mail/domain-checks.ts';
import { UnreadableMail } from '../../mail/limits.ts';
import { loadDueVerifications } from '../../store/authenticity/verifications.ts';
import type { Database } from '../../store/schema.ts';
import { DAY_MS } from '../../store/time.ts';
import { decompress } from '../parse/compression.ts';
import type { Extractor } from '../parse/extract.ts';

export interface VerifierSettings {
  /** A server as `address:port`, or one of these words. */
  dns: 'system' | 'off' | (string & {});
  /** The mail servers whose Authentication-Results are believed. */
  trustedMailServers: string[];
}

/** A mail that DNS keeps waiting for longer is indexed without its result, so that it holds up no other. */
const PATIENCE_MS = 300;
/** Later, a key that is gone may only have been replaced. */
const GIVE_UP_MS = 2 * DAY_MS;
const KEYS = { max: 1000, ttl: 300_000 };

type Due = Awaited<ReturnType<typeof loadDueVerifications>>[number];

export class Verifier {
  private readonly resolver = new Resolver({ timeout: 2000, tries: 2 });
  /** It holds the questions under way too, and forgets one that fails. */
  private readonly keys = new LRUCache<string, { asked: number; answer: Promise<string[][]> }>(KEYS);

  constructor(
    private readonly db: Database,
    private readonly settings: VerifierSettings,
  ) {
    if (!['system', 'off'].includes(settings.dns)) this.resolver.setServers([settings.dns]);
  }

  /** Gives an extractor that adds the checks of each copy that is due for them. */
  extend(extractor: Extractor): Extractor {
    return async (mails, form) => {
      const stored = mails.flatMap((mail) => ('raw' in mail ? [] : mail.id));
      const [results, checks] = await Promise.all([
        extractor(mails, form),
        this.checkAll(stored, PATIENCE_MS),
      ]);
      return results.map((result) =>
        checks.has(result.id) ? { ...result, ...checks.get(result.id) } : result,
      );
    };
  }

  /** Waits for DNS, and tells whether the copy's checks can now be finished. */
  async canFinish(raw: number): Promise<boolean> {
    return (await this.checkAll([raw], Infinity)).get(raw)?.isChecked ?? false;
  }

  stop(): void {
    this.resolver.cancel();
  }

  private async checkAll(raws: number[], patienceMs: number) {
    const due = await loadDueVerifications(this.db, raws);
    return new Map(
      await Promise.all(due.map(async (copy) => [copy.raw, await this.check(copy, patienceMs)] as const)),
    );
  }

  private async check({ compressed, sha256, received }: Due, patienceMs: number) {
    const { dns, trustedMailServers } = this.settings;
    const domainChecks: DomainCheck[] = [];
    try {
      const raw = decompress(compressed);
      // The signature of a redacted copy is broken by no fault of its sender.
      if (!hash('sha256', raw, 'buffer').equals(sha256)) return { domainChecks, isChecked: true };
      const word = trustedMailServers.length > 0 && (await checkServerResults(raw, trustedMailServers));
      if (word) domainChecks.push(word);
      if (dns === 'off' || Date.now() - received > GIVE_UP_MS) return { domainChecks, isChecked: true };
      const dkim = await checkDkim(raw, new Date(received), this.lookUp(patienceMs));
      return { domainChecks: domainChecks.concat(dkim ?? []), isChecked: !!dkim };
    } catch (error) {
      // A mail that breaks the verifier must not pass for one that was never checked.
      const failed: DomainCheck = { method: 'dkim', result: 'fail', coversParent: false };
      return {
        domainChecks: error instanceof UnreadableMail ? [] : [...domainChecks, failed],
        isChecked: true,
      };
    }
  }

  private lookUp(patienceMs: number): KeyLookup {
    return (name) => {
      const question = this.keys.get(name) ?? { asked: Date.now(), answer: this.ask(name) };
      if (!this.keys.has(name)) this.keys.set(name, question);
      return pTimeout(question.answer, {
        milliseconds: Math.max(1, question.asked + patienceMs - Date.now()),
      });
    };
  }

  private ask(name: string): Promise<string[][]> {
    return this.resolver.resolveTxt(name).catch((error: NodeJS.ErrnoException) => {
      this.keys.delete(name);
      // The sender chooses the name, and one that cannot exist must not count as a failure of DNS.
      if ([BADNAME, NODATA, NOTFOUND].some((code) => code === error.code)) return [];
      throw error;
    });
  }
}
