import { readFile } from 'node:fs/promises';
import { createTransport } from 'nodemailer';
import { describeFailure, type SendOutcome } from './outcome.ts';
import type { WebhookRequest } from './sign.ts';
import type { SmtpServer } from './smtp-server.ts';

const SMTP_OK = 250;
/** With this a server says that it is going down or is too busy, whatever the mail. */
const SMTP_UNAVAILABLE = 421;
const FIRST_PERMANENT_CODE = 500;

/** The first is RFC 3834's mark. Exchange and older auto-responders heed only the other two. */
const AUTOMATIC = {
  'Auto-Submitted': 'auto-generated',
  'X-Auto-Response-Suppress': 'All',
  Precedence: 'bulk',
};

/** RFC 8058. The URL is not folded, since some readers would take the space for a part of it. */
const oneClick = (url: string) => ({
  'List-Unsubscribe': { prepared: true, value: `<${url}>` },
  'List-Unsubscribe-Post': 'List-Unsubscribe=One-Click',
});

type Result = Pick<SendOutcome, 'status' | 'error' | 'verdict'>;

function toFailure(error: unknown): Result {
  const { code, responseCode: status = null } = error as { code?: string; responseCode?: number };
  const isUnavailable = status === null || status === SMTP_UNAVAILABLE;
  return {
    status,
    // A server may repeat the login in its answer.
    error:
      code === 'EAUTH'
        ? `the mail server refused the login (${status ?? 'no answer'})`
        : describeFailure(error),
    verdict: isUnavailable ? 'overloaded' : status >= FIRST_PERMANENT_CODE ? 'refused' : undefined,
  };
}

function toReplyFields(messageIds: string[], copyTo: string) {
  const references = messageIds.map((id) => `<${id}>`);
  return { cc: { name: '', address: copyTo }, inReplyTo: references.at(-1), references };
}

/** Hands one mail to the server, over a connection of its own. */
export async function sendMail(
  { host, port, security, caFile, login, from }: SmtpServer,
  address: string,
  { id, subject, body, reply, unsubscribe }: WebhookRequest,
  signal: AbortSignal,
): Promise<Result> {
  try {
    await createTransport({
      host,
      port,
      secure: security === 'tls',
      requireTLS: security === 'starttls',
      ignoreTLS: security === 'plaintext',
      tls: caFile ? { ca: await readFile(caFile) } : {},
      auth: login && { user: login.user, pass: login.password },
    }).sendMail({
      from,
      to: { name: '', address: reply?.to ?? address },
      ...(reply && toReplyFields(reply.references, address)),
      messageId: `<${id}@${from.address.split('@').at(-1)}>`,
      // nodemailer leaves an encoded word as it is, and a reader would decode it to anything, even a line break.
      subject: subject?.replaceAll('=?', '= ?'),
      text: body,
      headers: { ...AUTOMATIC, ...(unsubscribe && oneClick(unsubscribe)) },
      signal,
    });
    return { status: SMTP_OK, error: null };
  } catch (error) {
    return toFailure(signal.aborted ? signal.reason : error);
  }
}
