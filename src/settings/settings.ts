import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { defineList, type ListIdentity } from '../mail/list-identity.ts';
import type { Mailbox } from '../sources/imap/connect.ts';
import type { StoreLocation } from '../store/open.ts';
import type { SmtpServer } from '../webhooks/smtp-server.ts';
import { SettingError } from './error.ts';
import { MAX_POLL_SECONDS, MIN_POLL_SECONDS, toMailbox, type FollowedMailbox } from './mailbox.ts';
import { readMailmap } from './mailmap.ts';
import { readSmtpServer } from './smtp.ts';
import {
  emailAddress,
  listName,
  networkAddress,
  oneOf,
  parseUrl,
  postgresUrl,
  publicAddress,
  redisServerUrl,
  splitItems,
  variableReader,
  wholeNumber,
  yesOrNo,
} from './values.ts';
import { readVerifierSettings } from './verifier.ts';

export type Environment = Record<string, string | undefined>;

export interface Settings {
  store: StoreLocation;
  host: string;
  port: number;
  /** The address that people reach the server at, without a final slash. */
  publicUrl: string | undefined;
  /** What pages call the site, and where its privacy notice is. */
  siteName: string | undefined;
  privacyUrl: string | undefined;
  /** How many requests one client may make in a minute. 0 means no limit. */
  rateLimit: number;
  trustedProxies: string[];
  /** Whether every route except the health checks needs a token. */
  isPrivate: boolean;
  /** Whether a webhook created through the API may point at a private network address. */
  allowsPrivateWebhooks: boolean;
  /** How often the daemon looks for new commits. */
  syncSeconds: number;
  /** How often the daemon asks a followed archive for new mail. */
  followSeconds: number;
  /** Mail that waits for this long while none is indexed shows a stalled pipeline. */
  stallSeconds: number;
  /** For how long events and their deliveries are kept. 0 means for ever. */
  eventRetentionDays: number;
  /** Whether to archive mail that says `X-No-Archive: yes`. */
  keepsNoArchive: boolean;
  /** Pairs of addresses that belong to one person. */
  aliases: [string, string][];
  smtp: SmtpServer | undefined;
  redisUrl: string | undefined;
  logLevel: string;
  mailboxes: FollowedMailbox[];
  /** The lists that the settings define. */
  lists: ListIdentity[];
  verifier: ReturnType<typeof readVerifierSettings>;
  lmtp: { host: string; port: number } | undefined;
}

export const ARCHIVE_FILE = 'archive.sqlite';
const MAX_PORT = 65_535;
const MAX_RATE_LIMIT = 1e9;
const WEEK_SECONDS = 7 * 24 * 60 * 60;
const MAX_RETENTION_DAYS = 36_500;
const LOG_LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'];

function readDataFolder(env: Environment): string {
  return resolve(variableReader(env)('PATCHTRAIL_DATA') ?? envPaths('patchtrail', { suffix: '' }).data);
}

export function readStoreLocation(env: Environment): StoreLocation {
  const url = variableReader(env)('DATABASE_URL');
  if (url) return { url: postgresUrl('DATABASE_URL', url), dataFolder: readDataFolder(env) };
  return { file: join(readDataFolder(env), ARCHIVE_FILE) };
}

export function readKeepsNoArchive(env: Environment): boolean {
  return yesOrNo('PATCHTRAIL_KEEP_NO_ARCHIVE', variableReader(env)('PATCHTRAIL_KEEP_NO_ARCHIVE'));
}

export function readIsPrivate(env: Environment): boolean {
  return yesOrNo('PATCHTRAIL_PRIVATE', variableReader(env)('PATCHTRAIL_PRIVATE'));
}

function readMailbox(env: Environment, imapUrl: string): Mailbox {
  const read = variableReader(env);
  const plaintext = read('IMAP_ALLOW_PLAINTEXT');
  const pollSeconds = read('IMAP_POLL_SECONDS');
  if (pollSeconds && !(Number(pollSeconds) >= MIN_POLL_SECONDS && Number(pollSeconds) <= MAX_POLL_SECONDS)) {
    throw new SettingError(
      'IMAP_POLL_SECONDS',
      `expected a number from ${MIN_POLL_SECONDS} to ${MAX_POLL_SECONDS}, got "${pollSeconds}"`,
    );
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

async function readConfig(env: Environment): Promise<Pick<Settings, 'lists' | 'mailboxes'>> {
  const read = variableReader(env);
  const list = defineList(
    listName('PATCHTRAIL_LIST', read('PATCHTRAIL_LIST') ?? 'openib-general'),
    splitItems(read('PATCHTRAIL_LIST_IDS')),
    splitItems(read('PATCHTRAIL_LIST_ADDRESSES')).map((address) =>
      emailAddress('PATCHTRAIL_LIST_ADDRESSES', address),
    ),
  );
  const configPath = read('PATCHTRAIL_CONFIG');
  const config = configPath
    ? (await import('./config-file.ts')).readConfigFile(configPath, list)
    : { lists: [], mailboxes: [] };
  return { lists: [list, ...config.lists], mailboxes: config.mailboxes };
}

export async function readLists(env: Environment): Promise<ListIdentity[]> {
  return (await readConfig(env)).lists;
}

async function readSources(env: Environment): Promise<Pick<Settings, 'lists' | 'mailboxes'>> {
  const { lists, ...config } = await readConfig(env);
  const imapUrl = variableReader(env)('IMAP_URL');
  const mailboxes = [...(imapUrl ? [{ ...readMailbox(env, imapUrl), lists }] : []), ...config.mailboxes];

  const repeated = mailboxes.find(({ name }, at) => mailboxes.findIndex((other) => other.name === name) < at);
  if (repeated)
    throw new SettingError(
      'PATCHTRAIL_CONFIG',
      `the mailbox ${repeated.name} is set twice; name all of its lists in one entry`,
    );
  return { lists, mailboxes };
}

function readLmtp(env: Environment): Settings['lmtp'] {
  const read = variableReader(env);
  const port = read('PATCHTRAIL_LMTP_PORT');
  if (port === undefined) return undefined;
  return {
    host: read('PATCHTRAIL_LMTP_HOST') ?? '127.0.0.1',
    port: wholeNumber('PATCHTRAIL_LMTP_PORT', port, 0, MAX_PORT, 'a port'),
  };
}

/** An address that means "every interface" can be listened on, but not linked to. */
const LOOPBACK_FOR: Record<string, string> = { '0.0.0.0': '127.0.0.1', '[::]': '[::1]' };

/** Returns what links start with when no request gives a host. `listening` is this process's own server. */
export function linkOrigin({ publicUrl, host, port }: Settings, listening?: string): string {
  if (publicUrl) return publicUrl;
  const own = listening ?? `http://${host.includes(':') ? `[${host}]` : host}:${port}`;
  const url = URL.parse(own);
  const loopback = url && LOOPBACK_FOR[url.hostname];
  return loopback ? `http://${loopback}:${url.port || 80}` : own;
}

export async function readSettings(env: Environment): Promise<Settings> {
  const read = variableReader(env);
  const redisUrl = read('REDIS_URL');
  const publicUrl = read('PATCHTRAIL_PUBLIC_URL');
  const privacyUrl = read('PATCHTRAIL_PRIVACY_URL');
  const proxies = splitItems(read('PATCHTRAIL_TRUST_PROXY'));
  const seconds = (name: string, fallback: number) =>
    wholeNumber(name, read(name) ?? `${fallback}`, 1, WEEK_SECONDS);
  const syncSeconds = seconds('PATCHTRAIL_SYNC_SECONDS', 60);
  return {
    store: readStoreLocation(env),
    host: read('PATCHTRAIL_HOST') ?? '127.0.0.1',
    port: wholeNumber('PATCHTRAIL_PORT', read('PATCHTRAIL_PORT') ?? '7480', 0, MAX_PORT, 'a port'),
    publicUrl: publicUrl && publicAddress('PATCHTRAIL_PUBLIC_URL', publicUrl),
    siteName: read('PATCHTRAIL_SITE_NAME'),
    privacyUrl:
      privacyUrl &&
      parseUrl('PATCHTRAIL_PRIVACY_URL', privacyUrl, ['https', 'http'], 'https://example.org/privacy').href,
    rateLimit: wholeNumber(
      'PATCHTRAIL_RATE_LIMIT',
      read('PATCHTRAIL_RATE_LIMIT') ?? '600',
      0,
      MAX_RATE_LIMIT,
    ),
    trustedProxies: proxies.map((proxy) => networkAddress('PATCHTRAIL_TRUST_PROXY', proxy)),
    isPrivate: readIsPrivate(env),
    allowsPrivateWebhooks: yesOrNo(
      'PATCHTRAIL_ALLOW_PRIVATE_WEBHOOKS',
      read('PATCHTRAIL_ALLOW_PRIVATE_WEBHOOKS'),
    ),
    syncSeconds,
    followSeconds: seconds('PATCHTRAIL_FOLLOW_SECONDS', syncSeconds),
    stallSeconds: seconds('PATCHTRAIL_STALL_SECONDS', 60),
    eventRetentionDays: wholeNumber(
      'PATCHTRAIL_EVENT_RETENTION_DAYS',
      read('PATCHTRAIL_EVENT_RETENTION_DAYS') ?? '0',
      0,
      MAX_RETENTION_DAYS,
    ),
    keepsNoArchive: readKeepsNoArchive(env),
    aliases: readMailmap(env) ?? [],
    smtp: readSmtpServer(env),
    redisUrl: redisUrl && redisServerUrl('REDIS_URL', redisUrl),
    logLevel: oneOf('PATCHTRAIL_LOG_LEVEL', read('PATCHTRAIL_LOG_LEVEL') ?? 'info', LOG_LEVELS),
    verifier: readVerifierSettings(env),
    lmtp: readLmtp(env),
    ...(await readSources(env)),
  };
}
