import { readFile } from 'node:fs/promises';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { ImapFlow, type MailboxObject } from 'imapflow';

export interface Mailbox {
  /** Its URL without a password, which names it in the archive and in logs. */
  name: string;
  host: string;
  port: number;
  user: string;
  path: string;
  security: 'tls' | 'starttls' | 'plaintext';
  caFile: string | undefined;
  credential: { password: string } | { passwordFile: string } | { tokenFile: string };
  /** How often to ask for new mail when the server has not announced any. */
  pollSeconds: number | undefined;
}

/** Servers drop an IDLE after half an hour, and routers a silent connection sooner. */
const IDLE_RENEWAL_MS = 4 * 60_000;
const CONNECT_TIMEOUT_MS = 30_000;

async function readSecret(path: string): Promise<string> {
  // Spaces on the password's own line may be part of it.
  const secret = legacyHookDecode(await readFile(path), 'utf-8').replace(/[\r\n]\s*$/, '');
  if (secret.trim() === '') throw new Error(`${path} is empty, and should hold the password or token`);
  return secret;
}

/** Files are read at each connect, so that another program can renew a token. */
async function readCredential({ credential }: Mailbox) {
  if ('tokenFile' in credential) return { accessToken: (await readSecret(credential.tokenFile)).trim() };
  return { pass: 'password' in credential ? credential.password : await readSecret(credential.passwordFile) };
}

export async function createClient(mailbox: Mailbox): Promise<ImapFlow> {
  return new ImapFlow({
    host: mailbox.host,
    port: mailbox.port,
    secure: mailbox.security === 'tls',
    // Left unset, imapflow would fall back to clear text.
    doSTARTTLS: mailbox.security === 'tls' ? undefined : mailbox.security === 'starttls',
    tls: mailbox.caFile === undefined ? undefined : { ca: await readFile(mailbox.caFile) },
    auth: { user: mailbox.user, ...(await readCredential(mailbox)) },
    logger: false,
    disableAutoIdle: true,
    // Compressing costs more than it saves where there is no network to speak of.
    disableCompression: mailbox.security === 'plaintext',
    maxIdleTime: IDLE_RENEWAL_MS,
    connectionTimeout: CONNECT_TIMEOUT_MS,
  });
}

/**
 * A URL separates folders with "/", but many servers use ".". Some keyboards type an accent as a mark of its own, but
 * a server compares bytes. The path is tried as written first.
 */
export async function openReadOnly(client: ImapFlow, path: string): Promise<MailboxObject> {
  const hasOtherSeparator = path.includes('/') && (client.namespace?.delimiter ?? '/') !== '/';
  const spellings = [...new Set([path, path.normalize('NFC'), path.normalize('NFD')])].flatMap((each) =>
    hasOtherSeparator ? [each, each.split('/')] : [each],
  );
  let failure: unknown;
  for (const spelling of spellings) {
    try {
      return await client.mailboxOpen(spelling, { readOnly: true });
    } catch (error) {
      failure = error;
      if (!client.usable) break;
    }
  }
  throw failure;
}
