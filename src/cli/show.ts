import { readTypedCommit, requireTypedMail, type CommitRecord } from '../archive/landing/commit-record.ts';
import { shortCommitId } from '../archive/phrases/commit.ts';
import { BY_TITLE } from '../archive/phrases/fixes.ts';
import { describeSender } from '../archive/phrases/review.ts';
import { loadMboxPatches, readDiff, type MboxOptions } from '../archive/read/downloads.ts';
import { describeEvidence } from '../archive/read/landing-phrases.ts';
import type { ReviewRecord } from '../archive/read/mail-status.ts';
import { findKnownIds, readRaw } from '../archive/read/mail.ts';
import { mboxWarnings } from '../archive/read/mbox-warnings.ts';
import { readRecord, type ArchiveRecord } from '../archive/read/records.ts';
import { patchesMbox } from '../archive/read/series-mbox.ts';
import type { FixesEntry, FixFields } from '../archive/references/fixes.ts';
import { formatPerson } from '../mail/person.ts';
import { formatFixes } from '../patch/fixes.ts';
import type { Database, MessageRow } from '../store/schema.ts';
import { printBytes, printJson, printLines, table, warn } from '../terminal/terminal.ts';
import { withExistingStore } from './with-store.ts';
import { requirePublicUrl } from './archive-url.ts';
import { discussionLines } from '../archive/read/discussion-lines.ts';
import { readMailText, readThreadText } from '../archive/read/discussion-text.ts';
import { readLocation } from '../query/location.ts';
import { ASKING, printWhy, readAllPages } from './why.ts';
import { VERIFIED_BY } from '../archive/phrases/authenticity.ts';

/** Leaves out fields that have no value. A value stays on its line, or it could pass for another field. */
function fieldTable(rows: (string | null | undefined)[][]): string[] {
  return table(
    rows.flatMap(([name, value]) =>
      value ? [[name ?? '', value.replace(/[\n\r\u2028\u2029]+/g, ' ')]] : [],
    ),
  );
}

function describeFixes({ fixes, fixedBy }: FixFields): string[][] {
  const link = ({ messageId, evidence }: Pick<FixesEntry, 'messageId' | 'evidence'>) =>
    messageId ? `; <${messageId}>${evidence === 'title' ? ` (${BY_TITLE})` : ''}` : '';
  return [
    ...fixes.map((fixed) => ['Fixes:', formatFixes(fixed) + link(fixed)]),
    ...fixedBy.map((fix) =>
      fix.commit
        ? ['Fixed by:', formatFixes({ commit: shortCommitId(fix.commit), title: fix.title }) + link(fix)]
        : ['Proposed fix:', `${fix.title}; ${fix.state}${link(fix)}`],
    ),
  ];
}

function describeReview(review: ReviewRecord): string[] {
  const remark = describeSender(review);
  const sender = review.sender ? `from ${review.sender}: ` : '';
  return [`${review.key}:`, remark ? `${review.value} (${sender}${remark})` : review.value];
}

function describeMail(record: ArchiveRecord): string[] {
  const { series, patch, landedRevision: other } = record;
  const seriesLine =
    series && `v${series.version}, ${series.complete ? 'complete' : 'incomplete'}, <${series.key}>`;
  const rows = [
    ['Subject:', record.subject],
    ['From:', formatPerson(record.from)],
    ['Sender:', record.authenticity.by && VERIFIED_BY[record.authenticity.by]],
    ['Date:', record.date],
    ['Message-ID:', `<${record.messageId}>`],
    ['Lists:', record.lists.join(', ')],
    ['Kind:', record.kind],
    ['State:', record.state && [record.state, record.stateReason?.text].filter(Boolean).join('; ')],
    ['Report:', record.stateReason?.report && `<${record.stateReason.source}>`],
    ['Delegate:', record.delegate],
    ...record.landed.flatMap((landing) => [
      [
        'Landed:',
        `${shortCommitId(landing.commit)} on ${landing.date.slice(0, 10)}; ${describeEvidence(landing)}`,
      ],
      ['Reverted:', landing.revertedBy && shortCommitId(landing.revertedBy)],
    ]),
    [
      'Instead:',
      other &&
        `${other.isLater ? 'a later' : 'an earlier'} revision landed as ${shortCommitId(other.commit)}: <${other.messageId}>`,
    ],
    ...describeFixes(record),
    ...record.checks.map(({ context, state, description, url }) => [
      'Check:',
      [`${context}: ${state}`, description?.split('\n', 1)[0], url].filter(Boolean).join('; '),
    ]),
    ['Series:', seriesLine],
    ['Revises:', series?.previous && `<${series.previous}>`],
    ['Damage:', patch?.damage.join(', ')],
    ['Warning:', patch?.signedOffByAuthor === false ? 'no Signed-off-by from the author' : null],
    ...record.warnings.map(({ message }) => ['Warning:', message]),
    ...record.reviews.map(describeReview),
    ...record.attachments.map(({ name, type, url }) => [
      'Attachment:',
      [name, type, url].filter(Boolean).join(' '),
    ]),
  ];
  return fieldTable(rows);
}

function describeCommit({
  commit,
  title,
  author,
  date,
  revertedBy,
  patch,
  revisions,
}: CommitRecord): string[] {
  const landing = patch?.landed.find((each) => each.commit === commit);
  const rows = [
    ['Commit:', commit],
    ['Title:', title],
    ['Author:', formatPerson(author)],
    ['Committed:', date],
    ['Reverted:', revertedBy],
    ['Patch:', patch ? `<${patch.messageId}>` : 'no mail in the archive matches it'],
    ['Evidence:', landing && describeEvidence(landing)],
    ['Thread:', patch && `<${patch.thread}>`],
    ...(patch?.reviews ?? []).map(describeReview),
  ];
  const history = revisions.map(({ series, date: sent, state, subject, messageId }) => [
    `v${series?.version ?? 1}`,
    sent?.slice(0, 10) ?? '',
    state ?? '',
    subject ?? '',
    messageId,
  ]);
  return [...fieldTable(rows), ...(history.length > 0 ? ['', ...table(history)] : [])];
}

const FLAGS = { dependencies: '--dependencies', allTags: '--all-tags' };

async function showSeries(db: Database, row: MessageRow, options: MboxOptions): Promise<void> {
  const patches = await loadMboxPatches(db, row, options);
  for await (const { message, unless } of mboxWarnings(db, row, patches, options))
    warn(unless ? `${message} unless you give ${FLAGS[unless]}` : message);
  for await (const mail of patchesMbox(db, patches, options)) await printBytes(mail);
}

export default async function show(
  typedId: string,
  output: Partial<
    Record<'json' | 'raw' | 'diff' | 'am' | 'link' | 'thread' | 'revisions' | 'diffs', boolean>
  > &
    MboxOptions,
): Promise<void> {
  await withExistingStore(async (store) => {
    const db = store.read;
    const isMail = typedId.includes('@') || (await findKnownIds(db, [typedId])).size > 0;
    if (!isMail && readLocation(typedId)) return printWhy(store, typedId, output);
    const commit = await readTypedCommit(db, typedId);
    if (commit && !(output.raw || output.diff || output.am || output.thread))
      return output.json ? printJson(commit) : printLines(...describeCommit(commit));
    const row = await requireTypedMail(db, typedId, commit);
    if (output.raw) return printBytes(await readRaw(db, row.id));
    if (output.thread) {
      const request = {
        row,
        scope: output.revisions || commit ? 'series' : 'thread',
        diffs: output.diffs,
      } as const;
      const text = await readAllPages(
        (page) => readThreadText(store, { ...request, ...page }),
        (page) => page,
      );
      return output.json ? printJson(text) : printLines(discussionLines(text, ASKING).join('\n'));
    }
    if (output.am)
      return showSeries(db, row, { ...output, linkTo: output.link ? await requirePublicUrl() : undefined });
    if (output.json) return printJson(await readRecord(db, row));
    if (output.diff) return printBytes(await readDiff(db, row));

    return printLines(...describeMail(await readRecord(db, row)), '', await readMailText(store, { row }));
  });
}
