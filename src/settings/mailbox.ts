import type { ListIdentity } from '../mail/list-identity.ts';
import type { Mailbox } from '../sources/imap/connect.ts';
import { SettingError } from './error.ts';
import { certificateFile, readableFile, url } from './values.ts';

export type FollowedMailbox = Mailbox & { lists: ListIdentity[] };

export interface MailboxFields {
  url: string;
  password?: string;
  password_file?: string;
  token_file?: string;
  ca_file?: string;
  allow_plaintext?: boolean;
  poll_seconds?: number;
}

/** Gives a field the name that the user knows it by. */
type Naming = (field: keyof MailboxFields) => string;

/** Dovecot holds an IDLE notice back for half a second, and asking a server on this host costs little. */
const LOOPBACK_POLL_SECONDS = 0.2;

function isLoopback(host: string): boolean {
  return host === 'localhost' || host === '::1' || /^127(?:\.\d+){3}$/.test(host);
}

function credentialOf(fields: MailboxFields, inUrl: string, named: Naming): Mailbox['credential'] {
  const password = fields.password ?? (inUrl || undefined);
  const given = [
    password !== undefined && { password },
    fields.password_file !== undefined && {
      passwordFile: readableFile(named('password_file'), fields.password_file),
    },
    fields.token_file !== undefined && { tokenFile: readableFile(named('token_file'), fields.token_file) },
  ].filter((credential) => credential !== false);
  if (!given[0] || given.length > 1) {
    throw new SettingError(
      named('password'),
      `set exactly one of this, ${named('password_file')} and ${named('token_file')}`,
    );
  }
  return given[0];
}

export function toMailbox(fields: MailboxFields, named: Naming): Mailbox {
  const example = 'imaps://user@mail.example.org/INBOX';
  const parsed = url(named('url'), fields.url, ['imaps', 'imap'], example);
  if (!parsed.username) throw new SettingError(named('url'), `it needs a user, as in ${example}`);
  if (parsed.hash || parsed.search) throw new SettingError(named('url'), 'write "#" as %23 and "?" as %3F');
  const decoded = (text: string) => {
    try {
      return decodeURIComponent(text);
    } catch {
      throw new SettingError(named('url'), 'write "%" as %25');
    }
  };

  const host = parsed.hostname.replace(/^\[(.*)\]$/, '$1').toLowerCase();
  const isTls = parsed.protocol === 'imaps:';
  const isPlaintext = fields.allow_plaintext ?? (isLoopback(host) && fields.ca_file === undefined);
  const path = parsed.pathname.replace(/^\/|\/$/g, '') || 'INBOX';
  return {
    name: `${parsed.protocol}//${parsed.username}@${parsed.host}/${path}`,
    host,
    port: Number(parsed.port) || (isTls ? 993 : 143),
    user: decoded(parsed.username),
    path: decoded(path),
    security: isTls ? 'tls' : isPlaintext ? 'plaintext' : 'starttls',
    caFile: fields.ca_file === undefined ? undefined : certificateFile(named('ca_file'), fields.ca_file),
    credential: credentialOf(fields, decoded(parsed.password), named),
    pollSeconds: fields.poll_seconds ?? (isLoopback(host) ? LOOPBACK_POLL_SECONDS : undefined),
  };
}
