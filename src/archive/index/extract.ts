import { hash } from 'node:crypto';
import { senderOf, toPostFacts, type PostFacts } from '../../assemble/mail-facts.ts';
import { reasonOf } from '../../common/reason.ts';
import { describeOversize, MAX_MAIL_BYTES, UnreadableMail } from '../../mail/limits.ts';
import { formatPerson, identityOf, type Person } from '../../mail/person.ts';
import { isPlainText, withoutOuterSpace } from '../../mail/text.ts';
import { analyse, type Analysis } from '../../patch/analyse.ts';
import { isSignedOffByAuthor } from '../../patch/record.ts';
import { wordsOf } from '../../query/words.ts';
import { TEXT_FORMS, type TextForm } from '../../store/dialect/text-forms.ts';
import { bit, type CreditRow, type MessageRow } from '../../store/schema.ts';
import { unpack } from '../ingest/compression.ts';
import { searchText } from '../search/search-text.ts';

/** Raise this when the same mail would give other rows. */
export const EXTRACTOR_VERSION = 1;

export interface StoredMail {
  id: number;
  size: number;
  received: number;
  deflated: Uint8Array;
}

export type OwnColumns = Omit<
  MessageRow,
  'thread' | 'series' | 'position' | 'version' | 'replaced' | 'state'
>;

export interface Extract {
  id: number;
  facts: PostFacts;
  columns: OwnColumns;
  /** Equal for copies of a mail that differ only in what lists and transport add. */
  substance: string;
  credits: CreditRow[];
  /** In the form that was asked for. */
  text: string[];
}

export interface Unreadable {
  id: number;
  reason: string;
}

export type Extractor = (mails: StoredMail[], form: TextForm) => Promise<(Extract | Unreadable)[]>;

export function toCredit(message: number, role: string, person: Person): CreditRow {
  const words = ` ${wordsOf(formatPerson(person)).join(' ')} `;
  return { message, role, name: person.name, email: person.email?.toLowerCase() ?? null, words };
}

function substanceOf({ mail, subject }: Analysis): string {
  const pieces = [JSON.stringify([subject.title, subject.version, subject.index, identityOf(mail.from)])];
  for (const text of mail.texts) pieces.push(withoutOuterSpace(text));
  // Lists strip or break signatures.
  for (const part of mail.attachments)
    if (!isPlainText(part) && !part.type.includes('signature')) pieces.push(hash('sha1', part.bytes));
  return hash('sha1', pieces.join(''), 'base64').slice(0, 16);
}

async function extractOne({ id, size, received, deflated }: StoredMail, form: TextForm): Promise<Extract> {
  if (size > MAX_MAIL_BYTES) throw new UnreadableMail(`${describeOversize(size)}; only its header is kept`);
  const analysis = await analyse(unpack(deflated));
  const { mail, kind, patch, trailers } = analysis;
  const facts = toPostFacts(analysis);
  const credited = patch
    ? [{ key: 'Author', ...patch.author }, ...trailers.filter(({ key }) => key.endsWith('-by'))]
    : [];
  return {
    id,
    facts,
    columns: {
      id,
      message_id: mail.messageId,
      date: facts.date ?? 0,
      received,
      kind,
      sender: senderOf(facts),
      total: facts.proposal?.total ?? null,
      patch_id: patch?.patchId ?? null,
      has_diff: bit(analysis.sections.some(({ files }) => files.length > 0)),
      has_attachment: bit(mail.attachments.length + mail.scrubbed.length),
      damaged: bit(patch?.damage.length),
      unsigned: bit(kind === 'patch' && patch && !isSignedOffByAuthor(patch)),
    },
    substance: substanceOf(analysis),
    credits: credited.filter(identityOf).map((person) => toCredit(id, person.key, person)),
    text: TEXT_FORMS[form](searchText(analysis)),
  };
}

/** Turns raw mail into rows. It touches no database, and one bad mail does not affect the others. */
export const extract: Extractor = async (mails, form) => {
  const results: (Extract | Unreadable)[] = [];
  for (const mail of mails) {
    results.push(await extractOne(mail, form).catch((error) => ({ id: mail.id, reason: reasonOf(error) })));
  }
  return results;
};
