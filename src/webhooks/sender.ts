import { unescape } from 'node:querystring';
import { Agent, request } from 'undici';
import { asError } from 'catch-unknown';
import type { Attempt, WebhookRow } from '../store/events/webhooks.ts';
import {
  guardedLookup,
  isPrivateHost,
  isPublicAddress,
  privateAddressError,
  systemResolver,
} from './address.ts';
import { retryAfter } from './schedule.ts';
import { sign, type WebhookRequest } from './sign.ts';

const TIMEOUT_MS = 10_000;
const MAX_RESPONSE_BYTES = 64 * 1024;

export interface SendOutcome extends Omit<Attempt, 'event'> {
  /** The time until which the receiver asked for a pause, or 0. */
  heldUntil: number;
}

function loginHeader({ username, password }: URL) {
  const login = Buffer.from(`${unescape(username)}:${unescape(password)}`).toString('base64');
  return username || password ? { authorization: `Basic ${login}` } : {};
}

function describeFailure(error: unknown): string {
  if (error instanceof AggregateError) return describeFailure(error.errors[0]);
  return asError(error).message;
}

/** Posts signed requests. It follows no redirect, and keeps nothing of an answer but its status. */
export function createSender({ resolve = systemResolver, timeoutMs = TIMEOUT_MS } = {}) {
  // With one pool, a connection to a private address could be reused by a webhook that may not reach it.
  const agentFor = (isAllowed: (address: string) => boolean) =>
    new Agent({ connect: { lookup: guardedLookup(resolve, isAllowed) } });
  const [guarded, open] = [agentFor(isPublicAddress), agentFor(() => true)];

  async function post(webhook: WebhookRow, message: WebhookRequest, signal: AbortSignal) {
    const url = new URL(webhook.url);
    // An address in the URL is never looked up.
    if (!webhook.allow_private && isPrivateHost(url.hostname)) throw privateAddressError(url.hostname);
    const response = await request(url, {
      dispatcher: webhook.allow_private ? open : guarded,
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        'user-agent': 'patchtrail',
        ...loginHeader(url),
        ...sign(webhook, message, Date.now()),
      },
      body: message.body,
      signal,
    });
    await response.body.dump({ limit: MAX_RESPONSE_BYTES, signal }).catch(() => undefined);
    return response;
  }

  return {
    async send(webhook: WebhookRow, message: WebhookRequest): Promise<SendOutcome> {
      const started = Date.now();
      const signal = AbortSignal.timeout(timeoutMs);
      const outcome = (status: number | null, error: string | null, heldUntil = 0) => ({
        started,
        milliseconds: Date.now() - started,
        status,
        error,
        heldUntil,
      });
      try {
        const { statusCode, headers } = await post(webhook, message, signal);
        if (statusCode >= 200 && statusCode < 300) return outcome(statusCode, null);
        const hint = statusCode >= 300 && statusCode < 400 ? ', and redirects are not followed' : '';
        return outcome(
          statusCode,
          `the receiver answered ${statusCode}${hint}`,
          retryAfter(headers['retry-after']?.toString(), Date.now()),
        );
      } catch (error) {
        return outcome(
          null,
          signal.aborted ? `no answer within ${timeoutMs / 1000} seconds` : describeFailure(error),
        );
      }
    },
    /** Aborts the running requests, which then count as failed tries. */
    async close(): Promise<void> {
      await Promise.all(
        [guarded, open].map((agent) => agent.destroy(new Error('patchtrail stopped before the answer came'))),
      );
    },
  };
}

export type Sender = ReturnType<typeof createSender>;
