import { createHash } from 'node:crypto';
import { withoutStrayEncoding, type Header } from './header.ts';

/** Longer ids do not fit a database index key or a URL. */
const MAX_ID_LENGTH = 500;
/**
 * The first and the latest references place a mail in its thread, so the middle of a long chain is
 * dropped.
 */
const MAX_REFERENCES = 32;

/**
 * Finds the ids in angle brackets. It skips comments and quoted phrases, which can hold addresses that
 * look like ids. mailparser does not skip them, and so returns corrupt ids.
 */
function bracketedIds(value: string): string[] {
  const ids: string[] = [];
  let commentDepth = 0;
  for (const token of value.match(/<[^<>]*>|"[^"<]*"|[()]/g) ?? []) {
    if (token === '(') commentDepth++;
    else if (token === ')') commentDepth = Math.max(0, commentDepth - 1);
    else if (token[0] === '<' && commentDepth === 0) ids.push(cleanId(token.slice(1, -1)));
  }
  return ids.filter(Boolean);
}

function cleanId(id: string): string {
  const compact = id.replace(/[\s\p{Cc}]+/gu, '');
  return compact.length > MAX_ID_LENGTH ? messageIdFromHash(compact) : compact;
}

function idsIn(written: string): string[] {
  if (written === '') return [];
  const value = withoutStrayEncoding(written);
  const ids = bracketedIds(value);
  if (ids.length > 0) return ids;
  const bare = value
    .replace(/\([^()]*\)/g, '')
    .replace(/[<>]/g, '')
    .trim();
  return bare !== '' && !/\s/.test(bare) ? [cleanId(bare)].filter(Boolean) : [];
}

/** Makes a Message-ID for a mail whose own is missing or too long. */
export function messageIdFromHash(content: string): string {
  return `${createHash('sha1').update(content).digest('hex')}@patchtrail.invalid`;
}

export function readMessageId(header: Header): string | null {
  return idsIn(header.value('message-id'))[0] ?? null;
}

/** Returns the Message-IDs of a mail's ancestors, from the oldest to its parent. */
export function readReferences(header: Header, ownId: string): string[] {
  const ancestors = new Set<string>();
  for (const value of header.values('references')) for (const id of idsIn(value)) ancestors.add(id);
  // Elm and Mutt write "<id> from SENDER", where the sender can have brackets too.
  const replyTargets = idsIn(header.value('in-reply-to').replace(/^(<[^<>]*>);? from .*/, '$1'));
  // Old mailers write "Message from X <address> of DATE <id>", with the id last.
  const parent = replyTargets.findLast((id) => ancestors.has(id)) ?? replyTargets.at(-1);
  if (parent !== undefined) {
    ancestors.delete(parent);
    ancestors.add(parent);
  }
  ancestors.delete(ownId);
  const chain = [...ancestors];
  chain.splice(1, Math.max(0, chain.length - MAX_REFERENCES));
  return chain;
}

/** Accepts an id as people paste it: with angle brackets or space around it. */
export function normaliseMessageId(typed: string): string {
  return typed.trim().replace(/^<(.*)>$/s, '$1');
}
