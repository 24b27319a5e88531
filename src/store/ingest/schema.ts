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
