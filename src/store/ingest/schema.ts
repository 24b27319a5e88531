import type { Generated } from 'kysely';

/**
 * A source has `asked` for it, and it is either carried out, and so `withdrawn`, or `held` for the operator, who can
 * have the mail `kept`. It has `returned` when the copy has reached the list again.
 */
export type WithdrawalStatus = 'asked' | 'held' | 'withdrawn' | 'kept' | 'returned';

/** The taking of one copy off one list. While it is `withdrawn`, this row stands in for the receipt. */
export interface WithdrawalRow {
  raw: number;
  list: string;
  origin: string;
  /** This column and the next two are null for a copy that was set aside. */
  message_id: string | null;
  sender: string | null;
  content_hash: string | null;
  /** For a copy that came another way, the source's own copy, with which it leaves and returns. */
  cause: number | null;
  /** 1 if the mail has no copy left, and this one was shown last. Its checks are for this content. */
  was_shown: 0 | 1;
  status: WithdrawalStatus;
  /** The operator who decided it, if one did. */
  actor: string | null;
  changed: number;
}

export interface IngestTables {
  /** Each place whose mail is read again and again, with its cursor and how its last sync went. */
  sources: {
    id: Generated<number>;
    kind: 'imap' | 'public-inbox' | 'pipermail' | 'hyperkitty';
    /** The list that a follow's mail goes onto. This is empty for a mailbox, whose mail names its lists. */
    list: string;
    /** A URL, the path of a local inbox, or a mailbox's name. */
    url: string;
    manifest_url: string | null;
    /** Older history is left out. */
    since: number | null;
    /** This is 0 once a mailbox has left the settings. Its cursor is kept, in case it comes back. */
    is_followed: Generated<0 | 1>;

    /** The cursor is this and the next two. See `SourceReader` and `SourceBatch`. */
    generation: number | null;
    position: Generated<number>;
    state: string | null;
    /** Mail up to this position is history. This is null during the first sync of a source that cannot tell it. */
    history_end: number | null;
    /** While files of the history could not be read, this is when the first sync ended. */
    history_ended_at: number | null;
    /** The mail before the cursor that could not be fetched, as a JSON array. */
    unfetched: Generated<string>;
    /** How much was skipped for each reason, as a JSON object. */
    skipped: Generated<string>;

    mirror_bytes: number | null;
    synced_at: number | null;
    tried_at: Generated<number>;
    /** How many syncs in a row have failed. */
    failures: Generated<number>;
    /** The server asked not to be asked before this time. */
    retry_at: Generated<number>;
    error: string | null;
    /** The error is the archive's, which could not store the mail. */
    cannot_store: Generated<0 | 1>;
  };
  withdrawals: WithdrawalRow;
  /** The latest mail that was skipped. */
  skipped_mails: {
    id: Generated<number>;
    /** A mailbox's name, or the list that an import or a follow was for. */
    source: string;
    origin: string;
    reason: string;
    message_id: string | null;
    list_id: string | null;
    subject: string | null;
    created: number;
  };
}
