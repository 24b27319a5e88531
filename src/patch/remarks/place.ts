import { sum } from 'd3-array';
import type { Section } from '../section.ts';
import { CONTEXT, PatchText, type Place } from './patch-text.ts';
import { readRemarks, squeeze, type Remark } from './read.ts';

export interface Reply {
  messageId: string;
  /** The Message-ID of the mail that it answers. */
  parent: string | null;
  lines: string[];
}

export interface PlacedRemark extends Remark {
  reply: Reply;
  /** Null if it is about no line of the diff. */
  place: Place | null;
  /** The remark that it quotes, whose place it shares. */
  answers: PlacedRemark | null;
}

/** Far more than any real review has. It bounds the cost of a thread. */
export const MAX_REMARKS = 1000;
/** A quote is looked for in this many mails above its reply. */
const MAX_ANCESTORS = 10;
/** A remark is recognised by this many quoted lines, or by the last one if it has this many characters. */
const RECOGNISED_BY = { LINES: 3, LENGTH: 12 };
/** How many characters are searched for later quotes. A longer remark is a pasted log; the total bounds the cost. */
const MAX_SEARCHED = { IN_REMARK: 10_000, IN_ALL: 30_000_000 };

interface ReadReply {
  parent: ReadReply | undefined;
  remarks: { remark: PlacedRemark; text: string }[];
  /** The length of those texts together. */
  length: number;
}

function ancestorsOf({ parent }: ReadReply): ReadReply[] {
  const ancestors: ReadReply[] = [];
  for (let at = parent; at && ancestors.length < MAX_ANCESTORS; at = at.parent) ancestors.push(at);
  return ancestors;
}

/** The remark in one of these replies from which the end of the quote comes. */
function findQuotedRemark({ quote }: Remark, replies: ReadReply[], near: Place | null) {
  const depth = quote.at(-1)?.depth;
  const tail = quote
    .slice(quote.findLastIndex((line) => line.depth !== depth) + 1)
    .slice(-RECOGNISED_BY.LINES);
  const [whole, last] = [tail, tail.slice(-1)].map((lines) =>
    lines.map(({ text }) => squeeze(text)).join(''),
  );
  const remarks = replies.flatMap((reply) => reply.remarks);
  for (const wanted of [whole, last]) {
    if (!wanted) continue;
    const found = remarks.filter(({ text }) =>
      wanted.length >= RECOGNISED_BY.LENGTH
        ? text.includes(wanted)
        : wanted === whole && text.endsWith(wanted),
    );
    // A reviewer may write "Same here." several times. The diff that is quoted above it tells which is meant.
    const nearest = found.find(
      ({ remark: { place } }) => near && place?.file === near.file && place.row >= near.row,
    );
    if (found.length > 0) return (nearest ?? found[0])?.remark;
  }
  return undefined;
}

/** Follows one reply's quotes through the patch, since people quote from top to bottom. */
function quoteFollower(patch: PatchText) {
  const quotedAtDepth = new Map<number, string[]>();
  let cursor = 0;
  return ({ quote }: Remark): { place: Place | null; near: Place | null } => {
    let quoted: string[] = [];
    for (const { depth, text } of quote) {
      quotedAtDepth.set(depth, (quoted = quotedAtDepth.get(depth) ?? []));
      quoted.push(squeeze(text));
      cursor = patch.onlyLine(quoted.at(-1) ?? '') ?? cursor;
    }
    const line = patch.findEnd(quoted.slice(-CONTEXT.LINES), cursor);
    const near = patch.placeOf(cursor);
    if (line === undefined) return { place: null, near };
    cursor = line + 1;
    return { place: patch.placeOf(line), near };
  };
}

/** Every remark in the replies to a patch, with the diff line that it is about. Parents must come first. */
export function placeRemarks(sections: Pick<Section, 'lines' | 'files'>[], replies: Reply[]): PlacedRemark[] {
  if (replies.length === 0) return [];
  const patch = new PatchText(sections);
  const read = new Map<string | null, ReadReply>();
  const placed: PlacedRemark[] = [];
  let searchable = MAX_SEARCHED.IN_ALL;
  for (const reply of replies) {
    const own: ReadReply = { parent: read.get(reply.parent), remarks: [], length: 0 };
    read.set(reply.messageId, own);
    const ancestors = ancestorsOf(own);
    const follow = quoteFollower(patch);
    for (const each of readRemarks(reply.lines, (line) => patch.has(line))) {
      if (placed.length === MAX_REMARKS) return placed;
      const { place, near } = follow(each);
      // The depth of a quote says who wrote it. Code that a reviewer suggested can equal a line of the patch.
      const writer = ancestors[(each.quote.at(-1)?.depth ?? 0) - 1];
      const search = (among: ReadReply[]) => {
        searchable -= sum(among, ({ length }) => length);
        return searchable > 0 ? findQuotedRemark(each, among, near) : undefined;
      };
      const answers = search(writer ? [writer] : []) ?? (place ? undefined : search(ancestors));
      const remark = { ...each, reply, place: answers ? answers.place : place, answers: answers ?? null };
      placed.push(remark);
      const text = squeeze(each.lines.join('\n').slice(0, MAX_SEARCHED.IN_REMARK));
      own.length += text.length;
      own.remarks.push({ remark, text });
    }
  }
  return placed;
}
