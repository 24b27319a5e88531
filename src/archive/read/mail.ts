import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { normaliseMessageId } from '../../mail/message-id.ts';
import { analyse, type Analysis } from '../../patch/analyse.ts';
import { findByMessageIds } from '../../store/index/messages.ts';
import { loadCompressed } from '../../store/ingest/raw-mails.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { NotFound } from '../errors.ts';
import { decompress } from '../parse/compression.ts';

/** Of raw mail, whose analysis takes some five times as much. */
const MAX_CACHED_BYTES = 4 * 1024 * 1024;
const ENTRY_BYTES = 1000;

export function mailNotFound(messageId: string): NotFound {
  return new NotFound(`the archive has no mail with the Message-ID <${messageId}>`);
}

/** Looks up a mail by a Message-ID as a user typed it, or throws `NotFound`. */
export async function requireMail(db: Database, typedId: string): Promise<MessageRow> {
  const messageId = normaliseMessageId(typedId);
  const [row] = messageId.includes('\0') ? [] : await findByMessageIds(db, [messageId]);
  if (!row) throw mailNotFound(messageId);
  return row;
}

/** Returns those of these Message-IDs that the archive has. */
export async function findKnownIds(db: Database, messageIds: string[]): Promise<Set<string>> {
  // PostgreSQL refuses a NUL, and nothing stored holds one.
  const storable = messageIds.filter((id) => !id.includes('\0'));
  return new Set((await findByMessageIds(db, storable)).map((row) => row.message_id));
}

async function requireCompressed(db: Database, id: number): Promise<Buffer> {
  const compressed = await loadCompressed(db, id);
  if (!compressed) throw new NotFound(`the archive has no raw mail ${id}`);
  return compressed;
}

/** The bytes of a mail, exactly as they were received. */
export async function readRaw(db: Database, id: number): Promise<Buffer> {
  return decompress(await requireCompressed(db, id));
}

/** One page reads a mail for its text, its remarks and its comparison. The key is the mail's bytes, so no entry can be outdated. */
const lately = new LRUCache<string, Analysis>({ maxSize: MAX_CACHED_BYTES });

/** Parses a stored mail again. Bodies and diffs are not stored twice, since this takes under a millisecond. */
export async function readAnalysis(db: Database, id: number): Promise<Analysis> {
  const compressed = await requireCompressed(db, id);
  const key = hash('sha256', compressed, 'base64');
  const known = lately.get(key);
  if (known) return known;
  const raw = decompress(compressed);
  const analysis = await analyse(raw);
  lately.set(key, analysis, { size: raw.length + ENTRY_BYTES });
  return analysis;
}
