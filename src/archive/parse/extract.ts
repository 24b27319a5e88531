import { hash } from 'node:crypto';
import { extractFacts, senderOf, type ExtractedFacts } from '../../assemble/mail-facts.ts';
import { intentOf } from '../../assemble/reply-intent.ts';
import { reportKeyOf } from '../../assemble/report-keys.ts';
import { readDeveloperSignatures, type DeveloperSignature } from '../../mail/developer-signature.ts';
import type { DomainCheck } from '../../mail/domain-checks.ts';
import { withoutLabel } from '../../mail/labelled.ts';
import { describeOversize, MAX_MAIL_BYTES, UnreadableMail } from '../../mail/limits.ts';
import { readBody, splitMail, toMail } from '../../mail/mail.ts';
import { formatPerson, identityOf, type Person } from '../../mail/person.ts';
import { countRestored, withoutAttachments } from '../../mail/restored.ts';
import { isPlainText, trimmedText } from '../../mail/text.ts';
import { analyse, analyseSections, readSections, type Analysis } from '../../patch/analyse.ts';
import { asksToBeIgnored } from '../../patch/notice.ts';
import { hashKeptText, isFromPatchwork } from '../../patch/patchwork-copy.ts';
import { isSignedOffByAuthor } from '../../patch/record.ts';
import { splitCombined } from '../../patch/trailers.ts';
import { termsByLevel } from '../../query/levels.ts';
import { wordsOf } from '../../query/words.ts';
import { TEXT_FORMS, type TextForm } from '../../store/dialect/text-forms.ts';
import { bit, type CreditRow, type MessageRow } from '../../store/schema.ts';
import { compress, decompress } from './compression.ts';
import { rankedText } from './ranked-text.ts';
import { searchText } from './search-text.ts';
import { Stages } from './stages.ts';

/** Raise this when the same mail would give other rows. */
export const EXTRACTOR_VERSION = 3;

export interface StoredMail {
  id: number;
  size: number;
  received: number;
  compressed: Uint8Array;
  /** Its mail has several copies, and one is Patchwork's. */
  needsPairing?: 0 | 1;
}

export type MailToParse = StoredMail | (Omit<StoredMail, 'compressed'> & { raw: Buffer });

export type ExtractedColumns = Omit<
  MessageRow,
  | 'thread'
  | 'series'
  | 'position'
  | 'version'
  | 'replaced'
  | 'about'
  | 'state'
  | 'state_reason'
  | 'state_source'
>;

export interface ExtractedMail {
  id: number;
  facts: ExtractedFacts;
  columns: ExtractedColumns;
  /** This is equal for copies of a mail that differ only in what lists and mail servers add, or pipermail scrubs. */
  contentHash: string;
  /** See `countRestored`. */
  restored: number;
  isFromPatchwork: boolean;
  /** What pairs Patchwork's copy with its original, if that was asked for. */
  keptTextHashes: string[] | undefined;
  credits: CreditRow[];
  /** What plug-ins keep of it, by their names. */
  summaries: Record<string, unknown>;
  /** The start of what its sender wrote. */
  excerpt: string;
  /** The text for the full-text index, in the `TextForm` that was requested. */
  text: string[];
  /** Present if it has any of patatt's. */
  signatures: DeveloperSignature[] | undefined;
  /** What the `Verifier` found of a live mail, and whether that is all. */
  domainChecks?: DomainCheck[];
  isChecked?: boolean;
  /** The mail as it is stored, if it was given raw. */
  compressed: Buffer | undefined;
}

export interface ExtractionFailure {
  id: number;
  reason: string;
}

/** Parses a batch of mails, in this process or in another. */
export type Extractor = (
  mails: MailToParse[],
  form: TextForm,
) => Promise<(ExtractedMail | ExtractionFailure)[]>;

const summarisers: [string, (analysis: Analysis) => unknown][] = [];

/** Lets a plug-in keep something of each mail while it is parsed. */
export function addSummariser(name: string, summarise: (analysis: Analysis) => unknown): void {
  summarisers.push([name, summarise]);
}

export function toCreditRow(message: number, role: string, person: Person): CreditRow {
  const words = ` ${wordsOf(formatPerson(person)).join(' ')} `;
  return { message, role, name: person.name, email: person.email?.toLowerCase() ?? null, words };
}

function contentHashOf({ mail, subject }: Analysis): string {
  const pieces = [JSON.stringify([subject.title, subject.version, subject.index, identityOf(mail.from)])];
  for (const text of mail.texts) pieces.push(trimmedText(text));
  // Lists strip or break signatures.
  for (const part of mail.attachments)
    if (!isPlainText(part) && !part.type.includes('signature')) pieces.push(hash('sha1', part.bytes));
  return hash('sha1', pieces.join(''), 'base64').slice(0, 16);
}

function rawOf(mail: MailToParse): Buffer {
  if (mail.size > MAX_MAIL_BYTES)
    throw new UnreadableMail(`${describeOversize(mail.size)}; only its header is kept`);
  return 'raw' in mail ? mail.raw : decompress(mail.compressed);
}

function columnsOf(
  { id, received }: MailToParse,
  analysis: Analysis,
  facts: ExtractedFacts,
): ExtractedColumns {
  const { mail, kind, patch } = analysis;
  return {
    id,
    message_id: mail.messageId,
    date: facts.date ?? 0,
    received,
    kind,
    sender: senderOf(facts),
    total: facts.seriesPart?.total ?? null,
    patch_id: patch?.patchId ?? null,
    report_key: reportKeyOf(facts),
    has_diff: bit(analysis.sections.some(({ files }) => files.length > 0)),
    has_attachment: bit(mail.attachments.length + mail.scrubbed.length),
    damaged: bit(patch?.damage.length),
    intent: intentOf(analysis),
    is_notice: bit(facts.seriesPart?.isNotice),
    is_ignored: bit(asksToBeIgnored(analysis)),
    authenticity: null,
    unsigned: bit(kind === 'patch' && patch && !isSignedOffByAuthor(patch)),
  };
}

function creditsOf(id: number, { patch, trailers }: Analysis): CreditRow[] {
  if (!patch) return [];
  return [
    { key: 'Author', ...patch.author },
    ...trailers.filter(({ key }) => key.endsWith('-by')).flatMap(splitCombined),
  ]
    .filter(identityOf)
    .map((person) => toCreditRow(id, person.key, person));
}

/** Gives the extract of a mail that was parsed before it was stored its place in the archive. */
export function asStored<Result extends ExtractedMail | ExtractionFailure>(
  result: Result,
  id: number,
  received: number,
): Result {
  if ('reason' in result) return { ...result, id };
  const credits = result.credits.map((credit) => ({ ...credit, message: id }));
  return { ...result, id, columns: { ...result.columns, id, received }, credits };
}

/**
 * Turns raw mail into rows. It touches no database, and one bad mail does not affect the others.
 * `beginStep` is told the index of the mail that is worked on next.
 */
export function extract(
  mails: MailToParse[],
  form: TextForm,
  beginStep?: (at: number) => void,
): Promise<(ExtractedMail | ExtractionFailure)[]> {
  return Stages.of(mails.map((given) => ({ id: given.id, given })))
    .add('raw', ({ given }) => rawOf(given))
    .add('split', ({ raw }) => splitMail(raw))
    .add('body', ({ split }) => readBody(split))
    .add('mail', ({ split, body }) => toMail(split, body))
    .add('sections', ({ mail }) => readSections(mail))
    .add('analysis', ({ mail, sections }) => analyseSections(mail, sections))
    .add('facts', ({ given, analysis }) => extractFacts(analysis, given.received))
    .add('columns', ({ given, analysis, facts }) => columnsOf(given, analysis, facts))
    .add('restored', ({ raw }) => countRestored(raw))
    .add('unrestored', ({ raw, analysis, restored }) =>
      restored > 0 ? analyse(withoutLabel(withoutAttachments(raw))) : analysis,
    )
    .add('contentHash', ({ unrestored }) => contentHashOf(unrestored))
    .add('isFromPatchwork', ({ raw }) => isFromPatchwork(raw))
    .add('keptTextHashes', ({ given, raw, analysis }) =>
      given.needsPairing ? hashKeptText(raw, analysis) : undefined,
    )
    .add('signatures', ({ raw, mail }) =>
      mail.header.value('x-developer-signature') ? readDeveloperSignatures(raw) : undefined,
    )
    .add('credits', ({ id, analysis }) => creditsOf(id, analysis))
    .add('summaries', ({ analysis }) =>
      Object.fromEntries(summarisers.map(([name, summarise]) => [name, summarise(analysis)])),
    )
    .add('compressed', ({ given }) => ('raw' in given ? compress(given.raw) : undefined))
    .add('ranked', ({ analysis, facts, columns }) => rankedText(analysis, facts, columns.intent))
    .add('excerpt', ({ ranked }) => ranked.excerpt)
    .add('levels', ({ ranked }) => termsByLevel(ranked))
    .add('text', ({ analysis, levels }) => TEXT_FORMS[form](searchText(analysis), levels))
    .run(
      [
        'facts',
        'columns',
        'restored',
        'contentHash',
        'isFromPatchwork',
        'keptTextHashes',
        'signatures',
        'credits',
        'summaries',
        'excerpt',
        'text',
        'compressed',
      ],
      beginStep,
    );
}
