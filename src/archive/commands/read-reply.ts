// Reads a new reply for commands, and decides whether its sender's word is proven.
import { isPlainAddress } from '../../mail/notification.ts';
import { insertRows } from '../../store/chunks.ts';
import {
  loadCommands,
  markRead,
  postponeReading,
  type CommandRow,
} from '../../store/contributors/commands.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { findByMessageIds, loadFacts, loadMessageIds } from '../../store/index/messages.ts';
import type { MessageRow } from '../../store/schema.ts';
import { DAY_MS } from '../../store/time.ts';
import { readProof } from '../authenticity/proof.ts';
import { askForLink } from '../contributors/links.ts';
import { TooMany } from '../errors.ts';
import { readViews, type ViewParser } from '../parse/views.ts';
import { UNPROVEN } from '../phrases/authenticity.ts';
import { carryOutCommands, findRefusal } from './carry-out.ts';

/** A command waits this long for DNS, and for the patch that it answers. */
const PATIENCE_MS = 5 * 60_000;
const FIRST_WAIT_MS = 250;
/** A mail may wait over a weekend for a list's moderator. An older one commands nothing. */
const MAX_AGE_DAYS = 3;

export interface Reading {
  sendsMail: boolean;
  parser?: ViewParser;
  now?: number;
}

type Standing = Pick<CommandRow, 'status' | 'reason'>;

const refused = (reason: string): Standing => ({ status: 'refused', reason });

async function judgeSender(
  { read: db }: Store,
  row: MessageRow,
  proof: Awaited<ReturnType<typeof readProof>>,
  { sendsMail, now }: { sendsMail: boolean; now: number },
): Promise<Standing> {
  if (Math.min(row.date, row.received) <= now - MAX_AGE_DAYS * DAY_MS)
    return refused(`the mail is more than ${MAX_AGE_DAYS} days old`);
  if (proof === 'replayed') return refused('the same signed mail came before');
  // A relay's signature proves the relay, and not whom it names.
  const isRelayed = (await loadFacts(db, [row.id])).get(row.id)?.relay !== undefined;
  if (proof === 'proven' && !isRelayed && row.authenticity !== 'suspect')
    return { status: 'ready', reason: null };
  return sendsMail && isPlainAddress(row.sender)
    ? { status: 'unconfirmed', reason: null }
    : refused(`${UNPROVEN}, and the archive cannot mail a link to confirm it`);
}

/** Stores a reply's commands. Returns false if it is too early to judge them. */
async function noteCommands(store: Store, row: MessageRow, { sendsMail, parser, now = Date.now() }: Reading) {
  const { read: db } = store;
  const { id, message_id, sender, about } = row;
  const commands = (await readViews(db, [id], { view: 'commands' }, parser)).get(id) ?? [];
  if (commands.length === 0) return true;
  const proof = await readProof(db, row);
  if ((proof === 'waiting' || about === null) && now - row.received < PATIENCE_MS) return false;

  const target = about === null ? null : ((await loadMessageIds(db, [about])).get(about) ?? null);
  const standing = await judgeSender(store, row, proof, { sendsMail, now });
  const rows: Omit<CommandRow, 'id'>[] = [];
  for (const words of commands) {
    const command = { ...words, message_id, sender, target, action: null, created: now };
    // No link is sent for what would be refused anyway.
    const reason = standing.status === 'unconfirmed' && (await findRefusal(store, command));
    rows.push({ ...command, ...(reason ? refused(reason) : standing) });
  }
  await store.write(async (writer) => {
    const isThere = (await findByMessageIds(writer, [message_id])).length > 0;
    if (!isThere || (await loadCommands(writer, message_id)).length > 0) return;
    const unconfirmed = rows.filter(({ status }) => status === 'unconfirmed');
    try {
      if (unconfirmed.length > 0)
        await askForLink({ db: writer, now }, { purpose: 'command', address: sender, subject: message_id });
    } catch (error) {
      if (!(error instanceof TooMany)) throw error;
      for (const each of unconfirmed) Object.assign(each, refused(error.message));
    }
    await insertRows(writer, 'mail_commands', rows);
  });
  return true;
}

/** The commands of a Message-ID are stored once, whatever copies of it come later. */
export async function readReply(store: Store, messageId: string, reading: Reading): Promise<void> {
  const { now = Date.now() } = reading;
  const [row] = await findByMessageIds(store.read, [messageId]);
  const isNew = (await loadCommands(store.read, messageId)).length === 0;
  if (row && isNew && !(await noteCommands(store, row, reading)))
    return store.write((db) =>
      postponeReading(db, messageId, now + FIRST_WAIT_MS + Math.floor((now - row.received) / 2)),
    );
  if (row) await carryOutCommands(store, messageId);
  await store.write((db) => markRead(db, messageId));
}
