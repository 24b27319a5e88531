import { NotFound } from '../archive/errors.ts';
import { findMessage, readAnalysis, readRaw } from '../archive/read-mail.ts';
import { readRecord, type ArchiveRecord } from '../archive/records.ts';
import { isCurrentPatch, loadSeriesPosts, missingPositions, seriesMbox } from '../archive/series-mbox.ts';
import { formatPerson } from '../mail/person.ts';
import { diffBytes } from '../patch/section.ts';
import type { Database, MessageRow } from '../store/schema.ts';
import { printBytes, printJson, printLines, table, warn } from './terminal.ts';
import { withStore } from './with-store.ts';

function describe(record: ArchiveRecord): string[] {
  const { series, patch } = record;
  const place =
    series && `v${series.version}, ${series.complete ? 'complete' : 'incomplete'}, <${series.key}>`;
  const rows = [
    ['Subject:', record.subject],
    ['From:', formatPerson(record.from)],
    ['Date:', record.date],
    ['Message-ID:', `<${record.messageId}>`],
    ['Lists:', record.lists.join(', ')],
    ['Kind:', record.kind],
    ['State:', record.state],
    ...record.checks.map(({ context, state, description, url }) => [
      'Check:',
      [`${context}: ${state}`, description, url].filter(Boolean).join('; '),
    ]),
    ['Series:', place],
    ['Revises:', series?.previous && `<${series.previous}>`],
    ['Damage:', patch?.damage.join(', ')],
    ['Warning:', patch?.signedOffByAuthor === false ? 'no Signed-off-by from the author' : null],
    ['Warning:', record.conflicts > 0 ? 'another mail has this Message-ID and different content' : null],
    ...record.reviews.map(({ key, value, fromSender }) => [
      `${key}:`,
      `${value}${fromSender ? '' : ' (sent from another address)'}`,
    ]),
    ...record.attachments.map(({ name, type, url }) => [
      'Attachment:',
      [name, type, url].filter(Boolean).join(' '),
    ]),
  ];
  return table(rows.filter((row): row is string[] => !!row[1]));
}

async function showSeries(db: Database, row: MessageRow): Promise<void> {
  const members = await loadSeriesPosts(db, row);
  const patches = members.filter(isCurrentPatch);
  if (patches.length === 0) throw new NotFound(`the archive has no patch of the series <${row.message_id}>`);
  const missing = missingPositions(members);
  if (missing.length > 0) warn(`the series is incomplete: it lacks patch ${missing.join(', ')}`);
  for (const patch of patches)
    if (patch.row.damaged) warn(`<${patch.row.message_id}> is damaged and may not apply`);
  for await (const mail of seriesMbox(db, members)) await printBytes(mail);
}

export default async function show(
  messageId: string,
  form: Partial<Record<'json' | 'raw' | 'diff' | 'am', boolean>>,
): Promise<void> {
  await withStore(async ({ read: db }) => {
    const row = await findMessage(db, messageId);
    if (form.raw) return printBytes(await readRaw(db, row.id));
    if (form.am) return showSeries(db, row);
    if (form.json) return printJson(await readRecord(db, row));

    const { sections } = await readAnalysis(db, row.id);
    if (!form.diff)
      return printLines(
        ...describe(await readRecord(db, row)),
        '',
        sections.map(({ lines }) => lines.join('\n')).join('\n\n'),
      );
    if (!row.has_diff) throw new NotFound(`<${row.message_id}> has no diff`);
    return printBytes(Buffer.concat(sections.map(diffBytes)));
  });
}
