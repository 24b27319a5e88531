// Takes mail from a mail server over LMTP (RFC 2033).
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { asError } from 'catch-unknown';
import type { Logger } from 'pino';
import { SMTPServer } from 'smtp-server';
import { BadInput } from '../src/archive/errors.ts';
import { deliverMail, loadKnownLists, NOT_LIST_MAIL } from '../src/archive/ingest/deliver.ts';
import type { Indexer } from '../src/archive/ingest/indexer.ts';
import { describeOversize, MAX_MAIL_BYTES } from '../src/mail/limits.ts';
import { findListAt } from '../src/mail/list-identity.ts';
import type { Settings } from '../src/settings/settings.ts';
import type { IncomingMail } from '../src/sources/incoming.ts';
import type { Store } from '../src/store/dialect/dialect.ts';

/** Postfix opens up to 20 connections to one destination. */
export const MAX_CONNECTIONS = 32;
/** The least that RFC 5321 allows. A server sends the mail again for the rest. */
const MAX_RECIPIENTS = 100;
/** What all connections together may hold in memory: the largest mail, and ordinary ones beside it. */
const MAX_HELD_BYTES = MAX_MAIL_BYTES + 16 * 1024 * 1024;
/** This is longer than a writer waits for the database's lock. */
const IDLE_MS = 5 * 60_000;
/** A mail server keeps idle connections open, and sends again what was not acknowledged. */
const CLOSE_MS = 500;

class Refusal extends Error {
  constructor(
    readonly responseCode: number,
    message: string,
  ) {
    super(message);
  }
}

type Reply = string | Refusal;
type LmtpSettings = Pick<Settings, 'lists' | 'keepsNoArchive'> & { lmtp: { host: string; port: number } };

/** Returns a function that reads a mail, and counts its bytes against all connections' until `use` returns. */
function sharedMemory() {
  let held = 0;
  return async (stream: Readable, use: (mail: IncomingMail) => Promise<Reply[]>): Promise<Reply[]> => {
    let pieces: Buffer[] | undefined = [];
    let [size, own] = [0, 0];
    const release = () => ([held, own, pieces] = [held - own, 0, undefined]);
    try {
      for await (const piece of stream as AsyncIterable<Buffer>) {
        size += piece.length;
        if (size > MAX_MAIL_BYTES || held + piece.length > MAX_HELD_BYTES) release();
        if (!pieces) continue;
        pieces.push(piece);
        [held, own] = [held + piece.length, own + piece.length];
      }
      if (size > MAX_MAIL_BYTES) throw new Refusal(552, describeOversize(size));
      if (!pieces) throw new Refusal(452, 'too much mail is coming in at once; try again');
      return await use({ raw: Buffer.concat(pieces.splice(0)), size, origin: 'lmtp' });
    } finally {
      release();
    }
  };
}

export async function startLmtp(store: Store, indexer: Indexer, settings: LmtpSettings, log: Logger) {
  /** A recipient that names a list takes only that list's mail. Any other takes that of all lists. */
  async function deliverTo(recipients: string[], mail: IncomingMail): Promise<Reply[]> {
    const known = await loadKnownLists(store, settings.lists);
    const named = recipients.map((address) => findListAt(address, known)?.name);
    const lists = known.filter(({ name }) => named.includes(undefined) || named.includes(name));
    const { keepsNoArchive } = settings;
    const delivery = await deliverMail(store, indexer, mail, { lists, keepsNoArchive });
    log.info(delivery, 'took a mail over LMTP');
    if (delivery.skipped === 'not-list-mail') throw new Refusal(550, NOT_LIST_MAIL);
    return named.map((name) => {
      if (delivery.skipped) return `not archived: ${delivery.skipped}`;
      if (name === undefined || delivery.lists.includes(name)) return 'archived';
      return new Refusal(550, `the mail's header does not name the list ${name}`);
    });
  }

  function refusalFor(error: unknown): Refusal {
    if (error instanceof Refusal) return error;
    if (error instanceof BadInput) return new Refusal(554, error.message);
    // The cause may name hosts and folders, and a reply can reach the mail's sender.
    log.error({ reason: asError(error).message }, 'cannot take a mail over LMTP');
    return new Refusal(451, 'the archive cannot store mail now; try again');
  }

  const withMail = sharedMemory();
  const unfinished = new Set<Promise<void>>();
  // smtp-server forgets a recipient that is given twice, but each is owed a reply.
  const recipientsOf = new WeakMap<object, string[]>();
  const server = new SMTPServer({
    lmtp: true,
    banner: 'patchtrail',
    disabledCommands: ['AUTH', 'STARTTLS'],
    disableReverseLookup: true,
    // The mail server has accepted these addresses, and a list's mail must not bounce for an odd one.
    lenientAddressParsing: true,
    size: MAX_MAIL_BYTES,
    maxClients: MAX_CONNECTIONS,
    socketTimeout: IDLE_MS,
    closeTimeout: CLOSE_MS,
    onRcptTo({ address }, { envelope }, done) {
      const recipients = recipientsOf.get(envelope) ?? [];
      if (recipients.length >= MAX_RECIPIENTS) return done(new Refusal(452, 'too many recipients'));
      recipientsOf.set(envelope, [...recipients, address]);
      done();
    },
    onData(stream, { envelope }, done) {
      const recipients = recipientsOf.get(envelope) ?? [];
      const answered: Promise<void> = withMail(stream, (mail) => deliverTo(recipients, mail))
        .catch((error: unknown) => Array<Reply>(recipients.length).fill(refusalFor(error)))
        .then((replies) => {
          unfinished.delete(answered);
          return done(null, replies);
        });
      unfinished.add(answered);
    },
  });
  server.on('error', (error: Error) => log.warn({ reason: error.message }, 'LMTP failed'));
  const { host, port } = settings.lmtp;
  const listener = server.listen(port, host);
  await once(listener, 'listening').catch((error: unknown) => {
    throw new Error(`cannot listen for LMTP (PATCHTRAIL_LMTP_PORT): ${asError(error).message}`, {
      cause: error,
    });
  });
  const { port: chosen } = listener.address() as { port: number };
  log.info({ host, port: chosen }, 'listening for LMTP');
  return {
    port: chosen,
    async stop() {
      await new Promise<void>((resolve) => server.close(resolve));
      await Promise.all(unfinished);
    },
  };
}
