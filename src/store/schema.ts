import type { Generated, Kysely } from 'kysely';
import type { Intent } from '../assemble/reply-intent.ts';
import type { SenderMatch } from '../assemble/reviews.ts';
import type { RevisionEvidence } from '../assemble/revisions.ts';
import type { Claim, Confirmation } from '../assemble/ties.ts';
import type { Party } from '../assemble/turn.ts';
import type { Kind } from '../patch/analyse.ts';
import type { State } from '../query/tree.ts';
import type { AuthenticityCode, AuthenticityTables } from './authenticity/schema.ts';
import type { BaseTables } from './bases/schema.ts';
import type { BundleTables } from './bundles/schema.ts';
import type { ActionColumns, DurableTables } from './durable-schema.ts';
import type { EpochTables } from './epochs/schema.ts';
import type { IngestTables } from './ingest/schema.ts';
import type { ReportTables } from './landing/report-schema.ts';
import type { LandingTables } from './landing/schema.ts';
import type { ModerationTables } from './moderation/schema.ts';
import type { OldLinkTables } from './old-links/schema.ts';
import type { ProjectTables } from './projects/schema.ts';
import type { ReferenceTables } from './references/schema.ts';
import type { MaintainerTables } from './reviewers/schema.ts';

export type { CommitRow, MatchRow } from './landing/schema.ts';

/** SQLite has no boolean type, so neither database uses one. Times are milliseconds since 1970. */
export type Bit = 0 | 1;

export function bit(value: unknown): Bit {
  return value ? 1 : 0;
}

export interface MessageRow {
  /** The id of the raw mail that is shown. */
  id: number;
  message_id: string;
  /** 0 when the mail has no date. */
  date: number;
  received: number;
  kind: Kind;
  /** The address in lower case; see `senderOf`. */
  sender: string;
  total: number | null;
  patch_id: string | null;
  /** The key under which reports name it; see `reportKeyOf`. */
  report_key: number | null;
  has_diff: Bit;
  has_attachment: Bit;
  damaged: Bit;
  /** 1 for a patch with no Signed-off-by from its author. */
  unsigned: Bit;
  thread: number;
  /** The id of its series' key mail, or null if it is in no series. */
  series: number | null;
  position: number | null;
  version: number | null;
  /** 1 if a new version of this patch, sent in reply, took its position. */
  replaced: Bit;
  /** The id of the patch or cover that it discusses. */
  about: number | null;
  intent: Intent;
  /** 1 for a mail that only repeats a patch to say that it was applied. */
  is_notice: Bit;
  /** 1 for a mail with `X-Patchwork-Hint: ignore`. */
  is_ignored: Bit;
  authenticity: AuthenticityCode;
  state: State | null;
  /** Null for a patch that is simply new. */
  state_reason: StateReason | null;
  /** The Message-ID or commit behind the state. */
  state_source: string | null;
}

export const STATE_REASONS = [
  'decision',
  'landed',
  'reported',
  'another-landed',
  'overtaken',
  'replaced',
  'revised',
  'notice',
  'other-project',
  'ignored',
  'patches',
] as const;
export type StateReason = (typeof STATE_REASONS)[number];

export interface SeriesStatusRow {
  series: number;
  state: State;
  last_activity: number;
  /** This column and the next three are null when the series is not open. */
  waiting_on: Party | null;
  waiting_since: number | null;
  waiting_reason: string | null;
  waiting_source: string | null;
}

export const DELEGATE_REASONS = ['person', 'inherited', 'rule', 'patches'] as const;

export interface DelegateRow {
  message_id: string;
  /** Null if a person handed it to nobody. */
  delegate: string | null;
  reason: (typeof DELEGATE_REASONS)[number];
  /** The path of the rule, or else the Message-ID of the mail that was handed over. */
  source: string;
}

export interface CreditRow {
  message: number;
  role: string;
  name: string | null;
  /** The address in lower case. */
  email: string | null;
  /** The words of name and address, with a space before and after each. */
  words: string;
}

export interface ReviewRow extends CreditRow {
  value: string;
  source: number;
  from_sender: Bit;
  sender_match: SenderMatch;
  /** 1 if the reply limits the review to some patches, in words that were not understood. */
  has_unclear_scope: Bit;
  /** Its place among the reviews of its patch. */
  rank: number;
  /** The review's `Claim`, and the `arrivalOf` its reply. All three are null if it makes no claim. */
  claimant: string | null;
  claimed: string | null;
  arrived: number | null;
}

export interface SeriesRow {
  /** The id of its key mail. */
  id: number;
  total: number | null;
  version: number;
  /** How many of its patches have arrived. */
  present: number;
  complete: Bit;
  /** The `SeriesFingerprint` as JSON. */
  fingerprint: string;
}

export interface RevisionRow {
  later: number;
  earlier: number;
  evidence: RevisionEvidence;
  /** A JSON list of the earlier patches that it supersedes; null for all. */
  patches: string | null;
}

/** docs/architecture.md says what each table holds and how long it lives. */
export interface CoreTables
  extends
    DurableTables,
    IngestTables,
    LandingTables,
    AuthenticityTables,
    BundleTables,
    BaseTables,
    EpochTables,
    ReportTables,
    ReferenceTables,
    MaintainerTables,
    ModerationTables,
    OldLinkTables,
    ProjectTables {
  meta: { key: string; value: string };

  raw_mails: {
    id: Generated<number>;
    sha256: Buffer;
    size: number;
    received: number;
    /** 1 if it came while the archive was watching its list, so that `received` is when it arrived there. */
    is_live: Generated<Bit>;
    compressed: Buffer;
  };
  /** Receipts: each row says that a copy reached a list. */
  receipts: { raw: number; list: string; origin: string };
  /** The hash of a removed mail's Message-ID, or of its bytes. */
  tombstones: { sha256: string; created: number };
  pending: { raw: number; batch: number; is_news: Bit };
  set_aside: { raw: number; reason: string; is_news: Generated<Bit> };

  /** Links each copy to the mail that is shown for it. */
  copies: {
    raw: number;
    message: number;
    /** The copy's content hash. Patchwork's copy has that of its original, if the archive has that. */
    content_hash: string;
    /** The hashes of what Patchwork keeps of it, joined with spaces. Null unless it is to be paired with Patchwork's copy. */
    kept_text_hashes: string | null;
    is_from_patchwork: Bit;
  };
  messages: MessageRow;
  facts: { id: number; extractor: number; json: string; excerpt: string | null };
  message_lists: { list: string; message: number };
  /** The Message-IDs that mails refer to but the archive lacks. */
  awaited: { message_id: string; referrer: number };
  /** Mails whose threads must be assembled again, because something other than mail has changed. */
  unassembled: { message: number };
  /** The series, threads and pull requests of old mail that are yet to be settled; see `Marks`. */
  unsettled: { id: number; mark: 'series' | 'threads' | 'pulls' | 'unlinked' | 'shifted' };
  /** Pairs of addresses of one person, from the `.mailmap` of a repository or, with 0, from the settings. */
  aliases: { repository: number; address: string; same_as: string };
  /** The copy that the operator chose to show for a Message-ID. */
  shown_copies: { message_id: string; raw: number };
  credits: CreditRow;
  reviews: ReviewRow;
  ties: Claim & { confirmation: Exclude<Confirmation, 'unconfirmed'> };
  series: SeriesRow;
  series_status: SeriesStatusRow;
  series_keys: { key: number; series: number };
  revisions: RevisionRow;
  /** The id is the least of its threads', and the summary is a `DiscussionSummary` as JSON. */
  discussions: { id: number; summary: string };
  /** The other threads of each discussion. */
  joined_threads: { thread: number; discussion: number };
  delegates: DelegateRow;
  corrections: LandingTables['corrections'] & ActionColumns;
}

/** A plug-in adds its tables to this interface. */
export interface Schema extends CoreTables {}

export type Database = Kysely<Schema>;
