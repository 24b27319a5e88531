// Gives the mails of a volume their numbers. A wrong mail is worse than none, so one in doubt gets none.
import { bisectLeft } from 'd3-array';
import { Header } from '../../mail/header.ts';
import { UnreadableMail } from '../../mail/limits.ts';
import { readMessageId } from '../../mail/message-id.ts';
import { parseMailbox } from '../../mail/person.ts';
import type { Entry } from './date-page.ts';

/** Each round looks between the pairs of the one before. Real volumes need two or three. */
const MAX_ROUNDS = 8;

export interface VolumeMail {
  messageId: string | null;
  key: string;
}

/** One place in a volume's file. It is undefined if its mail is not at hand, and may then be any. */
export type Slot = VolumeMail | undefined;
type Keyed = { number: number; key: string };
type Pair = [entry: number, slot: number];

/** The page and the file differ in folding, quoting, "Re:" and how they spell an address. */
function keyOf(subject: string, author: string): string {
  return [subject, author]
    .map((text) =>
      text
        .toLowerCase()
        .replace(/\bre:|\sat\s|[^\p{L}\p{N}\s]/gu, '')
        .replace(/\s/g, ''),
    )
    .join(' ');
}

export function toSlot(raw: Buffer): Slot {
  try {
    const header = new Header(raw);
    // Pipermail writes the author of its pages in brackets after the address.
    const written = /^[^(<"]*\((.*)\)$/.exec(header.text('from'))?.[1];
    const { name, email } = written ? { name: written, email: null } : parseMailbox(header.value('from'));
    return { messageId: readMessageId(header), key: keyOf(header.text('subject'), name ?? email ?? '') };
  } catch (error) {
    if (error instanceof UnreadableMail) return undefined;
    throw error;
  }
}

/** Where each key stands, or -1 for one that stands in several places. */
function placesOf(items: ({ key: string } | undefined)[]): Map<string, number> {
  const places = new Map<string, number>();
  for (const [at, item] of items.entries()) if (item) places.set(item.key, places.has(item.key) ? -1 : at);
  return places;
}

/** The most pairs that keep their order on both sides, of those whose key each side has once. */
function findAnchors(entries: Keyed[], slots: Slot[]): Pair[] {
  const inSlots = placesOf(slots);
  const ends: number[] = [];
  type Chain = { pair: Pair; before: Chain | undefined };
  const chains: Chain[] = [];
  for (const [key, entry] of placesOf(entries)) {
    const slot = inSlots.get(key) ?? -1;
    if (entry < 0 || slot < 0) continue;
    const length = bisectLeft(ends, slot);
    [ends[length], chains[length]] = [slot, { pair: [entry, slot], before: chains[length - 1] }];
  }
  const anchors: Pair[] = [];
  for (let chain = chains.at(-1); chain; chain = chain.before) anchors.push(chain.pair);
  return anchors.reverse();
}

function* pairUp(entries: Keyed[], slots: Slot[], round: number): Generator<[Keyed | undefined, Slot]> {
  if (entries.length === slots.length && slots.every((slot, at) => !slot || slot.key === entries[at]?.key)) {
    for (const [at, slot] of slots.entries()) yield [entries[at], slot];
    return;
  }
  const anchors = round < MAX_ROUNDS ? findAnchors(entries, slots) : [];
  if (anchors.length === 0) return;
  const gaps = [...anchors, [entries.length, slots.length] as Pair].map(([entry, slot], at) => {
    const [entryBefore, slotBefore] = anchors[at - 1] ?? [-1, -1];
    return { entries: entries.slice(entryBefore + 1, entry), slots: slots.slice(slotBefore + 1, slot) };
  });
  // A mail that is not at hand, and has no entry of its own, may be the true owner of the entry next to it.
  const inDoubt = gaps.map((gap) => gap.slots.length > gap.entries.length && gap.slots.includes(undefined));
  for (const [at, [entry, slot]] of anchors.entries())
    if (!inDoubt[at] && !inDoubt[at + 1]) yield [entries[entry], slots[slot]];
  for (const gap of gaps) yield* pairUp(gap.entries, gap.slots, round + 1);
}

/** Returns the Message-ID of each number that is beyond doubt. `slots` are in the order of the volume's file. */
export function matchNumbers(entries: Entry[], slots: Slot[]): Map<number, string> {
  const keyed = entries.map(({ number, subject, author }) => ({ number, key: keyOf(subject, author) }));
  const numbers = new Map<number, string>();
  for (const [entry, slot] of pairUp(keyed, slots, 0))
    if (entry && slot?.messageId) numbers.set(entry.number, slot.messageId);
  return numbers;
}
