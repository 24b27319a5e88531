import type { Generated } from 'kysely';

export type LinkPurpose = 'sign-in' | 'invite' | 'tie' | 'command';

export interface ContributorTables {
  /** A row outlasts its link, since the limits count it. */
  mailed_links: {
    id: Generated<number>;
    purpose: LinkPurpose;
    /** It is empty once the archive has decided to send nothing. */
    address: string;
    /** By purpose: the page to return to, the token's name, the address that asks, or the command's Message-ID. */
    subject: string;
    /** The hash of the only session in which it works. */
    session: string | null;
    /** The hash of who asked for it. */
    client: string | null;
    created: number;
    /** When to send it, or null if that is over. */
    due: number | null;
    sent: number | null;
    /** Null until it is sent, and once it is used. */
    sha256: string | null;
    /** Signs its unsubscribe link. */
    stop_key: string;
    /** When its recipient asked for no more links. */
    stopped: number | null;
  };
  /** The live replies that are yet to be read for commands. */
  unread_replies: { message_id: string; due: number };
  mail_commands: {
    id: Generated<number>;
    message_id: string;
    sender: string;
    /** The patch or cover that the reply discusses. */
    target: string | null;
    verb: string;
    argument: string;
    /** A `ready` one is about to be carried out. An `unconfirmed` one waits for its link. */
    status: 'ready' | 'unconfirmed' | 'done' | 'refused';
    reason: string | null;
    action: number | null;
    created: number;
  };
}
