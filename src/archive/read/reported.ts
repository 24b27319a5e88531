// What a report says of the patch or pull request that it closed.
import type { MailFacts } from '../../assemble/mail-facts.ts';
import { titleKey } from '../../assemble/report-keys.ts';
import { findByMessageIds, loadFacts } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { shortCommitId } from '../phrases/commit.ts';

export interface ReportRecord {
  /** The address that the report came from. */
  by: string;
  tree: string | null;
  /** With `pull`, this is the merge. */
  commit: string | null;
  /** The Message-ID of the pull request whose shortlog has the patch. */
  pull: string | null;
}

function toRecord(row: MessageRow, { from, report, references, messageId }: MailFacts): ReportRecord {
  const by = from.email?.toLowerCase() ?? '';
  if (!report) return { by, tree: null, commit: null, pull: messageId };
  const { tree, merge, patches } = report;
  const titled = patches.filter(({ title }) => titleKey(title) === row.report_key);
  const named = titled.find(({ index }) => index === row.position) ?? titled[0];
  if (named) return { by, tree, commit: named.commit, pull: null };
  const pull = row.kind === 'patch' ? (references.at(-1) ?? null) : null;
  return { by, tree, commit: (merge ?? patches[0])?.commit ?? null, pull };
}

export function describeReport({ by, tree, commit, pull }: ReportRecord): string {
  const what = pull ? 'a pull request that lists it was merged' : 'it landed';
  return [`${by} reported that ${what}`, tree && `in ${tree}`, commit && `as ${shortCommitId(commit)}`]
    .filter(Boolean)
    .join(' ');
}

export async function loadReportRecords(
  db: Database,
  rows: MessageRow[],
): Promise<Map<number, ReportRecord>> {
  const reported = rows.filter(({ state_reason }) => state_reason === 'reported');
  const sources = await findByMessageIds(
    db,
    new Set(reported.flatMap(({ state_source }) => state_source ?? [])),
  );
  const facts = await loadFacts(
    db,
    sources.map(({ id }) => id),
  );
  const byMessageId = new Map([...facts.values()].map((mail) => [mail.messageId, mail]));
  return new Map(
    reported.flatMap((row) => {
      const source = byMessageId.get(row.state_source ?? '');
      return source ? [[row.id, toRecord(row, source)]] : [];
    }),
  );
}
