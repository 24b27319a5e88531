import { unescape } from 'node:querystring';
import pTimeout from 'p-timeout';
import { request } from 'undici';
import { retryAfter } from '../queue/back-off.ts';
import type { WebhookRow } from '../store/events/webhooks.ts';
import { mailAddressOf } from './address.ts';
import { createConnections, type ConnectionOptions } from './connections.ts';
import { describeFailure, type SendOutcome } from './outcome.ts';
import { isOverload } from './schedule.ts';
import { sign, type WebhookRequest } from './sign.ts';
import type { SmtpServer } from './smtp-server.ts';

const TIMEOUT_MS = 10_000;
/** Mail servers delay their greeting on purpose, and scan a mail before they take it. */
const MAIL_TIMEOUT_MS = 60_000;
const HTTP_GONE = 410;
const STOPPED = 'patchtrail stopped before the answer came';
const MAX_RESPONSE_BYTES = 64 * 1024;

interface SenderOptions extends ConnectionOptions {
  timeoutMs?: number;
  smtp?: SmtpServer;
}

type Result = Omit<SendOutcome, 'started' | 'milliseconds'>;

const describeTimeout = (milliseconds: number) => `no answer within ${milliseconds / 1000} seconds`;

function loginHeader({ username, password }: URL) {
  const login = Buffer.from(`${unescape(username)}:${unescape(password)}`).toString('base64');
  return username || password ? { authorization: `Basic ${login}` } : {};
}

/** Posts signed requests, and sends mail. It follows no redirect, and keeps nothing of an HTTP answer but its status. */
export function createSender({ timeoutMs, smtp, ...options }: SenderOptions = {}) {
  const connections = createConnections(options, timeoutMs ?? TIMEOUT_MS);
  const mailsInFlight = new Set<AbortController>();
  let isClosed = false;

  async function post(webhook: WebhookRow, message: WebhookRequest, signal: AbortSignal) {
    const url = new URL(webhook.url);
    const { target, dispatcher } = await connections.route(url, Boolean(webhook.allow_private));
    return request(target, {
      dispatcher,
      method: 'POST',
      headers: {
        host: url.host,
        'content-type': 'application/json',
        'user-agent': 'patchtrail',
        ...loginHeader(url),
        ...sign(webhook, message, Date.now()),
      },
      body: message.body,
      signal,
    });
  }

  async function sendRequest(webhook: WebhookRow, message: WebhookRequest): Promise<Result> {
    const limit = timeoutMs ?? TIMEOUT_MS;
    const signal = AbortSignal.timeout(limit);
    try {
      // undici heeds the signal only once it has a connection.
      const {
        statusCode: status,
        headers,
        body,
      } = await pTimeout(post(webhook, message, signal), { milliseconds: Infinity, signal });
      await body.dump({ limit: MAX_RESPONSE_BYTES, signal }).catch(() => undefined);
      if (status >= 200 && status < 300) return { status, error: null };
      const hint = status >= 300 && status < 400 ? ', and redirects are not followed' : '';
      return {
        status,
        error: `the receiver answered ${status}${hint}`,
        heldUntil: retryAfter((name) => headers[name]?.toString()),
        verdict: status === HTTP_GONE ? 'gone' : isOverload(status) ? 'overloaded' : undefined,
      };
    } catch (error) {
      return { status: null, error: signal.aborted ? describeTimeout(limit) : describeFailure(error) };
    }
  }

  async function mail(address: string, message: WebhookRequest): Promise<Result> {
    if (!smtp)
      return { status: null, error: 'cannot send mail, since SMTP_URL is not set', verdict: 'overloaded' };
    // Most archives send no mail, and need not load nodemailer.
    const { sendMail } = await import('./mailer.ts');
    if (isClosed) return { status: null, error: STOPPED };
    const limit = timeoutMs ?? MAIL_TIMEOUT_MS;
    const sending = new AbortController();
    const timer = setTimeout(() => sending.abort(new Error(describeTimeout(limit))), limit);
    mailsInFlight.add(sending);
    return sendMail(smtp, address, message, sending.signal).finally(() => {
      clearTimeout(timer);
      mailsInFlight.delete(sending);
    });
  }

  return {
    mail,
    async send(webhook: WebhookRow, message: WebhookRequest): Promise<SendOutcome> {
      const started = Date.now();
      const address = mailAddressOf(webhook.url);
      const result = await (address ? mail(address, message) : sendRequest(webhook, message));
      return { started, milliseconds: Date.now() - started, ...result };
    },
    /** Aborts the running requests and mails, which then count as failed tries. */
    async close(): Promise<void> {
      isClosed = true;
      for (const sending of mailsInFlight) sending.abort(new Error(STOPPED));
      await connections.destroy(new Error(STOPPED));
    },
  };
}

export type Sender = ReturnType<typeof createSender>;
