import type { Generated } from 'kysely';
import type { ActionColumns } from '../durable-schema.ts';

export const METHODS = ['dkim', 'server', 'patatt'] as const;
export type Method = (typeof METHODS)[number];

/** Of a mail: the check that it passes, or the evidence against it. Null is plain unverified. */
export type AuthenticityCode = Method | 'suspect' | 'confirmed' | null;

/** One check of one copy. It is judged once, by what had come before, since keys and DNS change. */
export interface VerificationRow {
  raw: number;
  method: Method;
  sender: string;
  /** A `new-key` is a sound patatt signature whose key is not yet known to be the sender's. */
  result: 'pass' | 'fail' | 'new-key' | 'replay';
  /** Of the whole copy. A maintainer has `confirmed` one that was suspect. */
  standing: 'plain' | 'suspect' | 'confirmed';
  /** patatt's public key. For the other methods, what is the same in a replay of the mail. */
  key: string | null;
  message_id: string;
  covers_parent: 0 | 1;
  arrived: number;
}

export interface AuthenticityTables {
  verifications: VerificationRow;
  /** The live copies whose DKIM signature is yet to be checked. */
  due_verifications: { raw: number; tries: number; due: number };
  sender_confirmations: ActionColumns & {
    id: Generated<number>;
    message_id: string;
    sender: string;
    /** 0 takes the earlier one back. */
    is_confirmed: 0 | 1;
    note: string | null;
    actor: string;
    created: number;
  };
}
