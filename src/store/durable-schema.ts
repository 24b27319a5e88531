// The tables that cannot be rebuilt from the mail. They name mail by Message-ID, which outlives any row id.
import type { Generated, Selectable } from 'kysely';
import type { CheckState, State } from '../query/tree.ts';

export const EVENT_TYPES = [
  'message.received',
  'patch.received',
  'series.completed',
  'series.superseded',
  'review.added',
  'patch.state_changed',
  'check.added',
  'patch.landed',
  'series.turn_changed',
  'patch.delegated',
  'series.updated',
  'series.base_found',
  'series.base_not_found',
  'series.retest_requested',
] as const;
export type EventType = (typeof EVENT_TYPES)[number];

export const SCOPES = ['read', 'checks', 'state', 'moderate', 'deliver', 'admin'] as const;
export type TokenScope = (typeof SCOPES)[number];

/** `auto` withdraws the earlier corrections, so that the rules decide again. */
export const CORRECTION_KINDS = [
  'revises',
  'not-revises',
  'replaced-by',
  'not-replaced-by',
  'landed',
  'not-landed',
  'auto',
] as const;
export type CorrectionKind = (typeof CORRECTION_KINDS)[number];

/** What a maintainer says of the sender of a review. `auto` lets the rules decide again. */
export const VERDICTS = ['confirmed', 'rejected', 'auto'] as const;
export type Verdict = (typeof VERDICTS)[number];

export const WEBHOOK_STATUSES = ['active', 'paused', 'disabled'] as const;
export type WebhookStatus = (typeof WEBHOOK_STATUSES)[number];

/** The first two are posted to a URL, and the others are mailed to an address. */
export const WEBHOOK_FORMATS = ['standard', 'chat', 'mail', 'digest', 'thanks'] as const;
export type WebhookFormat = (typeof WEBHOOK_FORMATS)[number];

/** The columns that tie an annotation to its action. */
export interface ActionColumns {
  action: number;
  /** The action that took it back. */
  undone_by: number | null;
}

export interface DurableTables {
  leases: { name: string; holder: string; expires: number };

  repositories: {
    id: Generated<number>;
    list: string;
    path: string;
    ref: string;
    follows_links: 0 | 1;
    /** Null if it was linked without naming one. */
    project: string | null;
    /** Whether the operator allows its files to be served, or null to go by `is_public`. */
    publish: 0 | 1 | null;
    /** 1 if the last sync found that anyone can fetch its URL. */
    is_public: 0 | 1;
    /** Where its forge shows a commit, with `{}` for the id. */
    commit_url: string | null;
    /** The commit up to which the history is stored, or null while that is not known. */
    tip: string | null;
    /** Tells whether commits that were skipped are worth another try. */
    object_stamp: string | null;
    /** This is null until the first sync has ended. */
    synced_at: number | null;
    tried_at: number;
    error: string | null;
  };

  actions: { id: Generated<number>; actor: string; created: number };
  decisions: ActionColumns & {
    id: Generated<number>;
    message_id: string;
    /** Null lets the archive compute the state again. */
    state: State | null;
    /** The state that the archive computed when this was set. It is noted before the action commits. */
    overrides: State | null;
    actor: string;
    note: string | null;
    created: number;
  };
  delegations: ActionColumns & {
    id: Generated<number>;
    message_id: string;
    delegate: string | null;
    /** 1 lets earlier revisions and the rules decide again. */
    is_auto: 0 | 1;
    /** 1 if it was set on the whole series, and so also holds for patches that come later. */
    is_for_series: 0 | 1;
    note: string | null;
    actor: string;
    created: number;
  };
  delegation_rules: {
    id: Generated<number>;
    list: string;
    path: string;
    delegate: string;
    actor: string;
    created: number;
  };
  checks: ActionColumns & {
    id: Generated<number>;
    message_id: string;
    context: string;
    state: CheckState;
    url: string | null;
    description: string | null;
    actor: string;
    created: number;
    is_latest: 0 | 1;
  };
  confirmations: ActionColumns & {
    id: Generated<number>;
    /** A patch or cover that the reply reviews. */
    message_id: string;
    /** The reply's Message-ID. */
    source: string;
    claimant: string;
    claimed: string;
    verdict: Verdict;
    note: string | null;
    actor: string;
    created: number;
  };
  retests: ActionColumns & {
    id: Generated<number>;
    message_id: string;
    /** Null asks for every context. */
    context: string | null;
    actor: string;
    created: number;
  };
  tokens: {
    id: Generated<number>;
    name: string;
    sha256: string;
    /** The scopes, joined with commas. */
    scopes: string;
    created: number;
    revoked: number | null;
    email: string | null;
    /** The lists that it may write on, joined with commas. Null means all lists. */
    lists: string | null;
    /** 1 if its user signs in by a link that is mailed to `email`. */
    is_invited: Generated<0 | 1>;
  };
  /** `address` is set if a mailed link started it. */
  sessions: { sha256: string; token: number | null; address: string | null; expires: number };

  events: {
    id: Generated<number>;
    /** Digests and thanks are kept here so that they are retried and replayed as events are. A digest is about no mail. */
    type: EventType | 'digest' | 'thanks';
    message_id: string;
    /** A unique key, for an event that must be logged only once. */
    once: string | null;
    created: number;
    json: string;
    /** Of an event past its retention, only the `once` key is still in use. */
    is_expired: Generated<0 | 1>;
  };
  webhooks: {
    id: Generated<number>;
    url: string;
    format: Generated<WebhookFormat>;
    /** When the next digest is due. This is null for the other formats. */
    next_digest: number | null;
    /** The event types, joined with commas. Null means all types. */
    events: string | null;
    query: string | null;
    allow_private: 0 | 1;
    status: WebhookStatus;
    secret: string;
    old_secret: string | null;
    old_secret_until: number;
    /** The receiver gets no requests before this time, because it sent Retry-After or was overloaded. */
    held_until: number;
    /** How often the receiver was overloaded since its last success. */
    overloads: Generated<number>;
    /** The contributor whose watch it is. Null for an operator's webhook. */
    owner: string | null;
    /** The Message-ID of the series that is watched. */
    series: string | null;
    created: number;
  };
  /** The delivery of each event to each webhook that wants it. */
  outbox: {
    webhook: number;
    event: number;
    /** `skipped` means that there was nothing to send at its turn, as when its mail was withdrawn. */
    status: 'pending' | 'delivered' | 'skipped' | 'failed';
    tries: number;
    due: number;
  };
  attempts: {
    id: Generated<number>;
    webhook: number;
    /** This is null for a test request. */
    event: number | null;
    started: number;
    milliseconds: number;
    status: number | null;
    /** This is null if the attempt succeeded. */
    error: string | null;
  };
}

export type Row<Table extends keyof DurableTables> = Selectable<DurableTables[Table]>;
