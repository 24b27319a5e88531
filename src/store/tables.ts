// Each table is declared once. Backups, deletion and the tests' check of an archive all follow these declarations.
import type { CoreTables, Schema } from './schema.ts';

/** What rows can belong to, and the table whose `id` names it. */
export const OWNERS = {
  copy: 'raw_mails',
  /** A mail as it was last read. Its rows are written anew each time. */
  mail: 'messages',
  /** A patch or pull request. Its rows stay while it is read again, so that it keeps its landing. */
  patch: 'messages',
  /** A mail by its Message-ID, which outlives any row id. Durable rows stay while the mail is withdrawn. */
  messageId: null,
  series: 'series',
  repository: 'repositories',
  commit: 'commits',
  event: 'events',
  webhook: 'webhooks',
  bundle: 'bundles',
  token: 'tokens',
  action: 'actions',
} as const;
export type Owner = keyof typeof OWNERS;

export interface Declaration<Column extends string = string> {
  /**
   * `durable` rows cannot be made again. `derived` rows follow from the mail, the commits and what people set, in
   * whatever order those came. `work` is what is yet to be done, and how far it has got.
   */
  lifetime: 'durable' | 'derived' | 'work';
  /** An indexed column; `serial` is an `id` that the database counts up. */
  pagedBy: Column | 'serial';
  /** A row is deleted with what any of these columns names. */
  belongsTo?: { [Name in Column]?: Owner };
  /** These must not dangle either, but their writer mends them, since more follows from such a change. */
  refersTo?: { [Name in Column]?: Owner };
  /** The durable columns that can hold a name from a mail, which a redaction rewrites. */
  quotes?: Column[];
}

export type Declarations<Tables> = { [Table in keyof Tables]: Declaration<keyof Tables[Table] & string> };

const ANNOTATION = {
  lifetime: 'durable',
  pagedBy: 'serial',
  belongsTo: { message_id: 'messageId' },
  refersTo: { action: 'action', undone_by: 'action' },
} as const;

// prettier-ignore
const CORE: Declarations<CoreTables> = {
  meta: { lifetime: 'durable', pagedBy: 'key' },
  leases: { lifetime: 'work', pagedBy: 'name' },

  raw_mails: { lifetime: 'durable', pagedBy: 'serial' },
  receipts: { lifetime: 'durable', pagedBy: 'raw', belongsTo: { raw: 'copy' } },
  withdrawals: { lifetime: 'durable', pagedBy: 'raw', belongsTo: { raw: 'copy' }, quotes: ['sender'] },
  shown_copies: { lifetime: 'durable', pagedBy: 'message_id', belongsTo: { raw: 'copy' } },
  tombstones: { lifetime: 'durable', pagedBy: 'sha256' },
  verifications: { lifetime: 'durable', pagedBy: 'raw', belongsTo: { raw: 'copy' }, quotes: ['sender'] },
  due_verifications: { lifetime: 'work', pagedBy: 'raw', belongsTo: { raw: 'copy' } },
  pending: { lifetime: 'work', pagedBy: 'raw', belongsTo: { raw: 'copy' } },
  set_aside: { lifetime: 'work', pagedBy: 'raw', belongsTo: { raw: 'copy' } },
  sources: { lifetime: 'durable', pagedBy: 'serial' },
  skipped_mails: { lifetime: 'durable', pagedBy: 'serial', belongsTo: { message_id: 'messageId' }, quotes: ['subject'] },
  pipermail_volumes: { lifetime: 'durable', pagedBy: 'name' },
  pipermail_numbers: { lifetime: 'durable', pagedBy: 'message_id', belongsTo: { message_id: 'messageId' } },
  id_hashes: { lifetime: 'work', pagedBy: 'raw', belongsTo: { raw: 'copy' } },

  copies: { lifetime: 'derived', pagedBy: 'raw', belongsTo: { raw: 'copy' }, refersTo: { message: 'mail' } },
  messages: { lifetime: 'derived', pagedBy: 'id', refersTo: { id: 'copy', series: 'series', about: 'mail' } },
  facts: { lifetime: 'derived', pagedBy: 'id', belongsTo: { id: 'mail' } },
  message_lists: { lifetime: 'derived', pagedBy: 'message', belongsTo: { message: 'mail' } },
  awaited: { lifetime: 'derived', pagedBy: 'message_id', belongsTo: { referrer: 'mail' } },
  credits: { lifetime: 'derived', pagedBy: 'message', belongsTo: { message: 'mail' } },
  reviews: { lifetime: 'derived', pagedBy: 'message', belongsTo: { message: 'mail' }, refersTo: { source: 'mail' } },
  prerequisites: { lifetime: 'derived', pagedBy: 'message', belongsTo: { message: 'mail' } },
  fixes: { lifetime: 'derived', pagedBy: 'message', belongsTo: { message: 'mail', source: 'mail' } },
  report_keys: { lifetime: 'derived', pagedBy: 'message', belongsTo: { message: 'mail' } },
  reporters: { lifetime: 'durable', pagedBy: 'list' },
  ties: { lifetime: 'derived', pagedBy: 'claimant' },
  aliases: { lifetime: 'durable', pagedBy: 'repository' },
  unassembled: { lifetime: 'work', pagedBy: 'message' },

  series: { lifetime: 'derived', pagedBy: 'id', refersTo: { id: 'mail' } },
  series_keys: { lifetime: 'derived', pagedBy: 'key', belongsTo: { series: 'series' } },
  series_status: { lifetime: 'derived', pagedBy: 'series', refersTo: { series: 'series' } },
  series_projects: { lifetime: 'derived', pagedBy: 'series', refersTo: { series: 'series' } },
  revisions: { lifetime: 'derived', pagedBy: 'later', refersTo: { later: 'series', earlier: 'series' } },
  discussions: { lifetime: 'derived', pagedBy: 'id', refersTo: { id: 'mail' } },
  joined_threads: { lifetime: 'derived', pagedBy: 'thread', refersTo: { thread: 'mail', discussion: 'mail' } },
  delegates: { lifetime: 'derived', pagedBy: 'message_id', belongsTo: { message_id: 'messageId' } },
  unsettled: { lifetime: 'work', pagedBy: 'id' },
  bases: { lifetime: 'work', pagedBy: 'series', refersTo: { series: 'series', repository: 'repository' } },
  respaced_patches: { lifetime: 'work', pagedBy: 'message', refersTo: { message: 'patch' } },

  repositories: { lifetime: 'durable', pagedBy: 'serial' },
  known_files: { lifetime: 'durable', pagedBy: 'repository', belongsTo: { repository: 'repository' } },
  maintainers: { lifetime: 'durable', pagedBy: 'repository', belongsTo: { repository: 'repository' } },
  maintained_paths: { lifetime: 'durable', pagedBy: 'repository', belongsTo: { repository: 'repository' } },
  repository_keys: { lifetime: 'durable', pagedBy: 'repository', belongsTo: { repository: 'repository' } },
  commits: { lifetime: 'durable', pagedBy: 'serial', refersTo: { repository: 'repository' } },
  commit_keys: { lifetime: 'durable', pagedBy: 'key', belongsTo: { owner: 'commit' } },
  commit_files: { lifetime: 'durable', pagedBy: 'commit_id', belongsTo: { commit_id: 'commit' } },
  unmatched: { lifetime: 'work', pagedBy: 'message', refersTo: { message: 'patch' } },
  patch_fingerprints: { lifetime: 'derived', pagedBy: 'message', belongsTo: { message: 'patch' } },
  patch_keys: { lifetime: 'derived', pagedBy: 'key', belongsTo: { owner: 'patch' } },
  patch_files: { lifetime: 'derived', pagedBy: 'message', refersTo: { message: 'patch' } },
  foreign_patches: { lifetime: 'derived', pagedBy: 'message', refersTo: { message: 'patch' } },
  patch_homes: { lifetime: 'derived', pagedBy: 'message', refersTo: { message: 'patch', repository: 'repository' } },
  branch_files: { lifetime: 'durable', pagedBy: 'repository', belongsTo: { repository: 'repository' } },
  candidates: { lifetime: 'derived', pagedBy: 'commit_id', refersTo: { commit_id: 'commit', message: 'patch' } },
  matches: { lifetime: 'derived', pagedBy: 'commit_id', refersTo: { commit_id: 'commit', message: 'patch' } },

  actions: { lifetime: 'durable', pagedBy: 'serial' },
  decisions: { ...ANNOTATION, quotes: ['note'] },
  checks: { ...ANNOTATION, quotes: ['description'] },
  corrections: { ...ANNOTATION, quotes: ['note'] },
  delegations: { ...ANNOTATION, quotes: ['note'] },
  retests: ANNOTATION,
  moves: ANNOTATION,
  projects: { lifetime: 'durable', pagedBy: 'list' },
  confirmations: { ...ANNOTATION, belongsTo: { message_id: 'messageId', source: 'messageId' }, quotes: ['claimant', 'claimed', 'note'] },
  sender_confirmations: { ...ANNOTATION, quotes: ['sender', 'note'] },
  delegation_rules: { lifetime: 'durable', pagedBy: 'serial' },
  bundles: { lifetime: 'durable', pagedBy: 'serial' },
  bundle_patches: { lifetime: 'durable', pagedBy: 'bundle', belongsTo: { bundle: 'bundle', message_id: 'messageId' } },
  tokens: { lifetime: 'durable', pagedBy: 'serial' },
  sessions: { lifetime: 'durable', pagedBy: 'sha256', refersTo: { token: 'token' } },

  withheld_copies: { lifetime: 'durable', pagedBy: 'raw', belongsTo: { raw: 'copy' }, quotes: ['sender', 'subject', 'excerpt'] },
  blocks: { lifetime: 'durable', pagedBy: 'sender' },
  redactions: { lifetime: 'durable', pagedBy: 'serial' },
  moderations: { lifetime: 'durable', pagedBy: 'serial', quotes: ['target', 'note'] },
  moderated_mails: { lifetime: 'durable', pagedBy: 'moderation', belongsTo: { message_id: 'messageId' } },

  lists: { lifetime: 'durable', pagedBy: 'name' },
  epochs: { lifetime: 'durable', pagedBy: 'list' },
  epoch_entries: { lifetime: 'durable', pagedBy: 'raw', belongsTo: { raw: 'copy' } },

  events: { lifetime: 'durable', pagedBy: 'serial', belongsTo: { message_id: 'messageId' }, quotes: ['json'] },
  webhooks: { lifetime: 'durable', pagedBy: 'serial' },
  outbox: { lifetime: 'work', pagedBy: 'webhook', belongsTo: { webhook: 'webhook', event: 'event' } },
  attempts: { lifetime: 'durable', pagedBy: 'serial', belongsTo: { webhook: 'webhook' } },
};

export const TABLES = new Map(Object.entries(CORE) as [keyof Schema, Declaration][]);

/** Has a plug-in's tables backed up, restored and deleted from with the rest. */
export function declareTables<Tables>(declarations: Declarations<Tables>): void {
  for (const [table, declaration] of Object.entries(declarations))
    TABLES.set(table as keyof Schema, declaration as Declaration);
}
