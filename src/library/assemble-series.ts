import { group } from 'd3-array';
import type { SeriesHeading } from '../assemble/series-heading.ts';
import type { ReviewRecord } from '../archive/read/mail-status.ts';
import { Aliases } from '../assemble/aliases.ts';
import { assemble, type Placement } from '../assemble/assemble.ts';
import { byDate, extractFacts, type MailFacts } from '../assemble/mail-facts.ts';
import type { Review } from '../assemble/reviews.ts';
import type { Series } from '../assemble/series.ts';
import { arrivalOf, distinctReviews, isLongUse, keyOfClaim, useOf } from '../assemble/ties.ts';
import { UnreadableMail } from '../mail/limits.ts';
import { toRecord, type MailRecord } from '../patch/record.ts';
import { analyseIncoming, isMailInput, splitInput, type MailInput } from './input.ts';

/** A patch or cover letter in its series. */
export interface AssembledMail extends MailRecord {
  /** The cover letter is at 0, and patches count from 1. */
  position: number;
  /** The review trailers that replies gave it, oldest first. */
  reviews: ReviewRecord[];
}

/** Patches that were sent as one piece of work. A patch sent alone is a series of one. */
export interface AssembledSeries extends SeriesHeading {
  /** The first 200 positions that no mail fills. */
  missing: number[];
  cover: AssembledMail | null;
  /** In the order in which they apply. */
  patches: AssembledMail[];
  /** Patches whose place a later mail took. */
  replaced: AssembledMail[];
}

export interface AssembleOptions {
  /** With this, a mail that cannot be read is reported here and left out. Without it, the call rejects. */
  onUnreadable?: (error: UnreadableMail) => void;
}

type MailInputs = MailInput | Iterable<MailInput> | AsyncIterable<MailInput>;

interface ParsedMail {
  facts: MailFacts;
  record: MailRecord;
}

/** The mails by Message-ID. The first copy of each counts, as it does in an archive. */
async function parseInputs(inputs: MailInputs, { onUnreadable }: AssembleOptions) {
  const mails = new Map<string, ParsedMail>();
  let inputCount = 0;
  for await (const input of isMailInput(inputs) ? [inputs] : inputs) {
    for await (const incoming of splitInput(input, `input ${++inputCount}`)) {
      try {
        const analysis = await analyseIncoming(incoming);
        const facts = { ...extractFacts(analysis, Date.now()), id: mails.size + 1 };
        if (!mails.has(facts.messageId))
          mails.set(facts.messageId, { facts, record: toRecord(analysis, Date.now()) });
      } catch (error) {
        if (!onUnreadable || !(error instanceof UnreadableMail)) throw error;
        onUnreadable(error);
      }
    }
  }
  return mails;
}

/** The keys of the claims that are in long use. Without an archive, nothing else can tie one. */
function findLongUsed(placements: Placement[]): Set<string> {
  const received = Date.now();
  const uses = placements
    .flatMap(({ reviews }) => reviews)
    .flatMap(({ claim, source }) =>
      claim ? { key: keyOfClaim(claim), arrived: arrivalOf({ ...source, isLive: false, received }) } : [],
    );
  return new Set(
    [...group(uses, ({ key }) => key)].flatMap(([key, same]) =>
      isLongUse(useOf(same.map(({ arrived }) => arrived))) ? key : [],
    ),
  );
}

function toReviewRecord(review: Review, longUsed: Set<string>): ReviewRecord {
  const { key, name, email, value, source, fromSender, senderMatch, claim } = review;
  return {
    key,
    name,
    email: email?.toLowerCase() ?? null,
    value,
    source: source.messageId,
    fromSender,
    senderMatch,
    ...(claim && {
      confirmation: longUsed.has(keyOfClaim(claim)) ? 'long-use' : 'unconfirmed',
      sender: claim.claimant,
    }),
  };
}

function toAssembledSeries(
  series: Series,
  members: Placement[],
  mails: Map<string, ParsedMail>,
  longUsed: Set<string>,
): AssembledSeries {
  const ordered = members.toSorted((a, b) => (a.position ?? 0) - (b.position ?? 0) || byDate(a.mail, b.mail));
  const toMail = ({ mail, position, reviews }: Placement): AssembledMail[] => {
    const record = mails.get(mail.messageId)?.record;
    const records = distinctReviews(reviews.map((review) => toReviewRecord(review, longUsed)));
    return record ? [{ ...record, position: position ?? 0, reviews: records }] : [];
  };
  const current = ordered.filter(({ replaced }) => !replaced).flatMap(toMail);
  const { messageId, seriesPart, from, date } = series.key;
  return {
    key: messageId,
    title: seriesPart.title,
    prefixes: seriesPart.prefixes,
    from,
    date: date === null ? null : new Date(date).toISOString(),
    version: series.version ?? 1,
    total: series.total,
    complete: series.isComplete,
    missing: series.missing,
    cover: current.find(({ position }) => position === 0) ?? null,
    patches: current.filter(({ kind }) => kind === 'patch'),
    replaced: ordered.filter(({ replaced }) => replaced).flatMap(toMail),
  };
}

/**
 * Groups mails into series, oldest first, and gives each patch its reviews. An input is one mail or
 * a whole mbox, and the mails may come in any order.
 *
 * @throws {UnreadableMail} When a mail cannot be read and `onUnreadable` is not given.
 */
export async function assembleSeries(
  inputs: MailInputs,
  options: AssembleOptions = {},
): Promise<AssembledSeries[]> {
  const mails = await parseInputs(inputs, options);
  const assembly = assemble(
    [...mails.values()].map(({ facts }) => facts),
    new Aliases(),
  );
  const membersOf = group(assembly.placements, ({ series }) => series);
  const longUsed = findLongUsed(assembly.placements);
  return assembly.series
    .map(({ series }) => series)
    .sort((a, b) => byDate(a.key, b.key))
    .map((series) => toAssembledSeries(series, membersOf.get(series) ?? [], mails, longUsed));
}
