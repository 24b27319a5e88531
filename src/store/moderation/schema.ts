import type { Generated, Selectable } from 'kysely';

/** A moderator has `hidden` the mail. The spam filter has a copy `held`, and a sender's is `blocked`. */
export const WITHHELD_STATUSES = ['held', 'blocked', 'hidden'] as const;
export type WithheldStatus = (typeof WITHHELD_STATUSES)[number];

// prettier-ignore
export const MODERATION_KINDS = ['hide', 'unhide', 'release', 'discard', 'block', 'unblock', 'remove', 'redact'] as const;
export type ModerationKind = (typeof MODERATION_KINDS)[number];

export interface ModerationTables {
  /** The copies that are stored and not indexed. One that was `released` keeps its row, so that no block takes it again. */
  withheld_copies: {
    raw: number;
    status: WithheldStatus | 'released';
    /** This and the next three are null until a held copy has been parsed. */
    message_id: string | null;
    sender: string | null;
    subject: string | null;
    excerpt: string | null;
    /** 1 if it still owes the events of its arrival. */
    is_news: 0 | 1;
  };
  /** `sender` is an address, or a domain after "@". An empty `list` stands for all. */
  blocks: { sender: string; list: string; actor: string; created: number };
  /** The names and addresses that are taken out of mail, also of mail that comes later. */
  redactions: { id: Generated<number>; text: string; created: number };
  /** The history. Of a removal or a redaction it keeps only the count. */
  moderations: {
    id: Generated<number>;
    kind: ModerationKind;
    /** The query, or the sender. */
    target: string | null;
    /** The lists that it touched, joined with commas. Empty stands for all. */
    lists: string;
    mails: number;
    note: string | null;
    actor: string;
    created: number;
  };
  moderated_mails: { moderation: number; message_id: string };
}

export type WithheldRow = ModerationTables['withheld_copies'];
export type BlockRow = ModerationTables['blocks'];
export type ModerationRow = Selectable<ModerationTables['moderations']>;
