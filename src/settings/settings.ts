import { join, resolve } from 'node:path';
import { defineList } from '../mail/list-identity.ts';
import type { Mailbox } from '../sources/imap/connect.ts';
import type { StoreLocation } from '../store/open.ts';
import { SettingError } from './error.ts';
import { toMailbox, type FollowedMailbox } from './mailbox.ts';
import {
  emailAddress,
  listName,
  networkAddress,
  oneOf,
  origin,
  postgresAddress,
  redisAddress,
  wholeNumber,
  yesOrNo,
} from './values.ts';
import envPaths from 'env-paths';

export type Environment = Record<string, string | undefined>;

export interface Settings {
  store: StoreLocation;
  host: string;
  port: number;
  /** The address that people reach the server at, without a final slash. */
  publicUrl: string | undefined;
  /** Requests a minute from one client; 0 for no limit. */
  rateLimit: number;
  trustedProxies: string[];
  /** Every route but the health checks needs a token. */
  isPrivate: boolean;
  /** Whether a webhook made over HTTP may ask for a private target. */
  allowsPrivateWebhooks: boolean;
  /** How often the daemon looks for new commits. */
  syncSeconds: number;
  redisUrl: string | undefined;
  logLevel: string;
  mailboxes: FollowedMailbox[];
}

export const ARCHIVE_FILE = 'archive.sqlite';
const LOG_LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'];

/** Compose files and shells leave an unset variable empty, and Windows editors leave a CR on it. */
function reader(env: Environment) {
  return (name: string) => env[name]?.trim() || undefined;
}

function itemsOf(typed = ''): string[] {
  return typed.split(/[\s,]+/).filter(Boolean);
}

export function readStoreLocation(env: Environment): StoreLocation {
  const url = reader(env)('DATABASE_URL');
  if (url) return { url: postgresAddress('DATABASE_URL', url) };
  const folder = reader(env)('PATCHTRAIL_DATA') ?? envPaths('patchtrail', { suffix: '' }).data;
  return { file: join(resolve(folder), ARCHIVE_FILE) };
}

function readMailbox(env: Environment, imapUrl: string): Mailbox {
  const read = reader(env);
  const plaintext = read('IMAP_ALLOW_PLAINTEXT');
  const pollSeconds = read('IMAP_POLL_SECONDS');
  if (pollSeconds && !(Number(pollSeconds) >= 0.05 && Number(pollSeconds) <= 1500)) {
    throw new SettingError('IMAP_POLL_SECONDS', `"${pollSeconds}" is no number from 0.05 to 1500`);
  }
  return toMailbox(
    {
      url: imapUrl,
      password: env.IMAP_PASSWORD?.replace(/\r$/, '') || undefined,
      password_file: read('IMAP_PASSWORD_FILE'),
      token_file: read('IMAP_TOKEN_FILE'),
      ca_file: read('IMAP_CA_FILE'),
      allow_plaintext: plaintext === undefined ? undefined : yesOrNo('IMAP_ALLOW_PLAINTEXT', plaintext),
      poll_seconds: pollSeconds ? Number(pollSeconds) : undefined,
    },
    (field) => `IMAP_${field.toUpperCase()}`,
  );
}

async function readMailboxes(env: Environment): Promise<FollowedMailbox[]> {
  const read = reader(env);
  const list = defineList(
    listName('PATCHTRAIL_LIST', read('PATCHTRAIL_LIST') ?? 'openib-general'),
    itemsOf(read('PATCHTRAIL_LIST_IDS')),
    itemsOf(read('PATCHTRAIL_LIST_ADDRESSES')).map((address) =>
      emailAddress('PATCHTRAIL_LIST_ADDRESSES', address),
    ),
  );
  const [configPath, imapUrl] = [read('PATCHTRAIL_CONFIG'), read('IMAP_URL')];
  const config = configPath
    ? (await import('./config-file.ts')).readConfigFile(configPath, list)
    : { lists: [], mailboxes: [] };
  const lists = [list, ...config.lists.filter(({ name }) => name === list.name)];
  const mailboxes = [...(imapUrl ? [{ ...readMailbox(env, imapUrl), lists }] : []), ...config.mailboxes];

  const repeated = mailboxes.find(({ name }, at) => mailboxes.findIndex((other) => other.name === name) < at);
  if (repeated)
    throw new SettingError(
      'PATCHTRAIL_CONFIG',
      `the mailbox ${repeated.name} is set twice; give one entry all its lists`,
    );
  return mailboxes;
}

/** Where the API would listen with these settings. */
export function ownOrigin({ host, port }: Settings): string {
  return `http://${host.includes(':') ? `[${host}]` : host}:${port}`;
}

export async function readSettings(env: Environment): Promise<Settings> {
  const read = reader(env);
  const redisUrl = read('REDIS_URL');
  const publicUrl = read('PATCHTRAIL_PUBLIC_URL');
  const proxies = itemsOf(read('PATCHTRAIL_TRUST_PROXY'));
  return {
    store: readStoreLocation(env),
    host: read('PATCHTRAIL_HOST') ?? '127.0.0.1',
    port: wholeNumber('PATCHTRAIL_PORT', read('PATCHTRAIL_PORT') ?? '7480', 0, 65_535),
    publicUrl: publicUrl && origin('PATCHTRAIL_PUBLIC_URL', publicUrl),
    rateLimit: wholeNumber('PATCHTRAIL_RATE_LIMIT', read('PATCHTRAIL_RATE_LIMIT') ?? '600', 0, 1e9),
    trustedProxies: proxies.map((proxy) => networkAddress('PATCHTRAIL_TRUST_PROXY', proxy)),
    isPrivate: yesOrNo('PATCHTRAIL_PRIVATE', read('PATCHTRAIL_PRIVATE')),
    allowsPrivateWebhooks: yesOrNo(
      'PATCHTRAIL_ALLOW_PRIVATE_WEBHOOKS',
      read('PATCHTRAIL_ALLOW_PRIVATE_WEBHOOKS'),
    ),
    syncSeconds: wholeNumber('PATCHTRAIL_SYNC_SECONDS', read('PATCHTRAIL_SYNC_SECONDS') ?? '60', 1, 604_800),
    redisUrl: redisUrl && redisAddress('REDIS_URL', redisUrl),
    logLevel: oneOf('PATCHTRAIL_LOG_LEVEL', read('PATCHTRAIL_LOG_LEVEL') ?? 'info', LOG_LEVELS),
    mailboxes: await readMailboxes(env),
  };
}
