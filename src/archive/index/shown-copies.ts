// Decides which of the copies that share a Message-ID is shown, and which of them count as the same mail.
import { group } from 'd3-array';
import { countRestored } from '../../mail/restored.ts';
import { findChosenCopies } from '../../store/admin/shown-copies.ts';
import { findByMessageIds, loadCopies, loadRows } from '../../store/index/messages.ts';
import { loadCompressed } from '../../store/ingest/raw-mails.ts';
import { bit, type Database, type MessageRow, type Schema } from '../../store/schema.ts';
import { decompress } from '../parse/compression.ts';
import type { ExtractedMail } from '../parse/extract.ts';

type Copy = Omit<Schema['copies'], 'message'>;

function toCopy({ id, contentHash, isFromPatchwork, keptTextHashes }: ExtractedMail): Copy {
  return {
    raw: id,
    content_hash: contentHash,
    kept_text_hashes: keptTextHashes?.join(' ') ?? null,
    is_from_patchwork: bit(isFromPatchwork),
  };
}

/** Pairs each of Patchwork's copies with the first original that it was made from, or else with its first like copy. */
function findOriginals(copies: Copy[]): Map<Copy, Copy> {
  const fromPatchwork = copies.filter(({ is_from_patchwork }) => is_from_patchwork);
  const originals = new Map<Copy, Copy>();
  if (fromPatchwork.length === 0) return originals;
  const firstWith = new Map<string, Copy>();
  const inOrder = (a: Copy, b: Copy) => a.is_from_patchwork - b.is_from_patchwork || a.raw - b.raw;
  for (const copy of copies.toSorted(inOrder)) {
    const hashes = copy.kept_text_hashes?.split(' ') ?? [];
    const [original = copy] = copy.is_from_patchwork
      ? hashes.flatMap((hash) => firstWith.get(hash) ?? []).sort(inOrder)
      : [];
    if (original !== copy) originals.set(copy, original);
    for (const hash of hashes) if (!firstWith.has(hash)) firstWith.set(hash, original);
  }
  return originals;
}

type Claimant = Pick<MessageRow, 'authenticity' | 'sender' | 'message_id'>;

const isVerified = ({ authenticity }: Claimant) => authenticity !== null && authenticity !== 'suspect';

/** Anyone can sign a mail of their own under another's Message-ID, so it must be the same sender's, or name them. */
export function outranks(copy: Claimant, other: Claimant): boolean {
  const { sender, message_id } = copy;
  const ownsId = sender === other.sender || message_id.toLowerCase().endsWith(`-${sender}`);
  return isVerified(copy) && !isVerified(other) && ownsId;
}

/**
 * The copy that the operator chose is shown, or else the first received. If that one is Patchwork's, its original
 * takes its place, and pipermail's gives way to the same mail with its attachments or charset restored.
 * One that asks to be ignored gives way to the same mail without that request, since anyone who
 * has seen a patch can send it again. A verified copy outranks all those. Returns the rows of `copies` that must be written, too.
 */
export async function chooseShownCopies(db: Database, extracts: ExtractedMail[]) {
  const extractsOf = group(extracts, ({ facts }) => facts.messageId);
  const stored = await findByMessageIds(db, extractsOf.keys());
  const extracted = new Set(extracts.map(({ id }) => id));
  // A mail that is read again may get another Message-ID from a later release.
  const ownRows = await loadRows(db, 'id', extracted);
  const others = stored.filter(({ id }) => !extracted.has(id));
  const shownIds = new Map(others.map(({ message_id, id }) => [message_id, id]));
  const contested = [...extractsOf].flatMap(([id, own]) => (own.length > 1 ? id : []));
  const chosen = await findChosenCopies(db, [...contested, ...stored.map(({ message_id }) => message_id)]);
  const messageIdOf = new Map(stored.map(({ id, message_id }) => [id, message_id]));
  const storedCopies = group(
    (await loadCopies(db, [...messageIdOf.keys()])).filter(({ raw }) => !extracted.has(raw)),
    ({ message }) => messageIdOf.get(message),
  );

  const rows = [...others, ...extracts.map(({ columns }) => columns)];
  const rowOf = new Map(rows.map((row) => [row.id, row]));
  const ignored = new Set(rows.flatMap(({ id, is_ignored }) => (is_ignored ? id : [])));
  const withDiff = new Set(rows.flatMap(({ id, has_diff }) => (has_diff ? id : [])));
  const restored = new Map(extracts.map((each) => [each.id, each.restored]));
  // No row says what was restored, so a stored copy is looked at in the rare case that it has such a rival.
  for (const { id, message_id } of others) {
    const compressed =
      extractsOf.get(message_id)?.some((each) => each.restored > 0) && (await loadCompressed(db, id));
    if (compressed) restored.set(id, countRestored(decompress(compressed)));
  }

  const copies: Schema['copies'][] = [];
  const unpaired: number[] = [];
  for (const [messageId, own] of extractsOf) {
    const all: Copy[] = [...(storedCopies.get(messageId) ?? []), ...own.map(toCopy)];
    if (
      all.length > 1 &&
      all.some((copy) => copy.is_from_patchwork) &&
      own.some((copy) => !copy.keptTextHashes)
    )
      unpaired.push(...all.map(({ raw }) => raw));
    const originals = findOriginals(all);
    const first = all.reduce((a, b) => (b.raw < a.raw ? b : a));
    const standIn = originals.get(first)?.raw;
    const rank = (id: number) => (chosen.has(id) ? -1 : id === standIn ? 0 : id);
    // A stored copy that is not shown cannot be shown without being read again.
    // The one that was shown is no longer among the copies if it was withdrawn.
    const stillShown = all.find(({ raw }) => raw === shownIds.get(messageId));
    const candidates = [...own.map(({ id }) => id), stillShown?.raw ?? Infinity];
    const earliest = (ids: number[]) => ids.reduce((a, b) => (rank(b) < rank(a) ? b : a));
    const contentHashOf = (id: number) => all.find(({ raw }) => raw === id)?.content_hash;
    const plain = earliest(candidates);
    const byFullness = (a: number, b: number) =>
      Number(withDiff.has(b)) - Number(withDiff.has(a)) ||
      (restored.get(b) ?? 0) - (restored.get(a) ?? 0) ||
      rank(a) - rank(b);
    const isFuller = (id: number) =>
      contentHashOf(id) === contentHashOf(plain) &&
      (restored.has(id) ? !!restored.get(id) : withDiff.has(id) && !withDiff.has(plain));
    const [best = plain] = chosen.has(plain) ? [] : [plain, ...candidates.filter(isFuller)].sort(byFullness);
    const tracked =
      ignored.has(best) && !chosen.has(best)
        ? candidates.filter((id) => !ignored.has(id) && contentHashOf(id) === contentHashOf(best))
        : [];
    const usual = tracked.length > 0 ? earliest(tracked) : best;
    const verified = candidates.filter((id) => {
      const [copy, other] = [rowOf.get(id), rowOf.get(usual)];
      return copy && other && !chosen.has(usual) && outranks(copy, other);
    });
    const message = verified.length > 0 ? earliest(verified) : usual;
    shownIds.set(messageId, message);
    for (const copy of all)
      if (extracted.has(copy.raw) || originals.has(copy))
        copies.push(
          Object.assign({}, copy, { message, content_hash: (originals.get(copy) ?? copy).content_hash }),
        );
  }

  const shown = extracts.filter(({ id, facts }) => shownIds.get(facts.messageId) === id);
  const shownNow = new Set(shown.map(({ facts }) => facts.messageId));
  return {
    shownIds,
    shown,
    copies,
    /** Few copies need what pairs them, so those that do must be read again for it. */
    unpaired,
    displaced: [...ownRows, ...others.filter(({ message_id }) => shownNow.has(message_id))],
  };
}
