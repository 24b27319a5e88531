// Checks the series or commit that a correction names.
import type { CorrectionKind } from '../../store/durable-schema.ts';
import { loadMessageIds } from '../../store/index/messages.ts';
import { loadLaterRevisions } from '../../store/index/series.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { BadInput, NotFound } from '../errors.ts';
import { COMMIT_ID, readCommit } from '../landing/commit-record.ts';
import { requireMail } from '../read/mail.ts';

/** Whether a chain of two or more revisions leads from one series to another. Closing it would supersede them all. */
async function leadsTo(db: Database, from: number, to: number): Promise<boolean> {
  const laterThan = async (ids: number[]) => (await loadLaterRevisions(db, ids)).map(({ later }) => later);
  const seen = new Set((await laterThan([from])).filter((id) => id !== to));
  for (let newest = [...seen]; newest.length > 0 && !seen.has(to);)
    newest = (await laterThan(newest)).filter((id) => !seen.has(id) && seen.add(id));
  return seen.has(to);
}

/** Returns the key of the other series, so that the same correction made twice has the same target. */
async function requireOtherSeries(
  db: Database,
  row: MessageRow,
  typedId: string,
  kind: CorrectionKind,
): Promise<string> {
  const other = await requireMail(db, typedId);
  for (const mail of [row, other])
    if (mail.series === null)
      throw new BadInput(`expected a patch or cover, but <${mail.message_id}> is of the kind "${mail.kind}"`);
  if (other.series === row.series)
    throw new BadInput('the two mails are in the same series, which cannot revise itself');
  if (kind === 'revises' && (await leadsTo(db, row.series ?? 0, other.series ?? 0)))
    throw new BadInput(
      `<${other.message_id}> revises this series through another; correct that link with "not-revises" first`,
    );
  return (await loadMessageIds(db, [other.series ?? 0])).get(other.series ?? 0) ?? other.message_id;
}

async function requireCommit(db: Database, typedId: string): Promise<string> {
  if (!COMMIT_ID.test(typedId))
    throw new BadInput(`expected a commit id of at least 7 hex digits, got "${typedId}"`);
  const found = await readCommit(db, typedId).catch((error: unknown) => {
    throw error instanceof NotFound
      ? new BadInput(`${error.message}; "patchtrail repo sync" reads new commits`)
      : error;
  });
  return found.commit;
}

export async function resolveCorrectionTarget(
  db: Database,
  row: MessageRow,
  { kind, target }: { kind: CorrectionKind; target: string | null },
): Promise<string | null> {
  const typed = target?.trim() ?? '';
  if (kind === 'auto' || kind === 'not-landed') {
    if (typed) throw new BadInput(`the correction "${kind}" takes no target, got "${typed}"`);
    return null;
  }
  if (!typed)
    throw new BadInput(
      `the correction "${kind}" needs ${kind === 'landed' ? 'a commit id' : 'a Message-ID'}`,
    );
  return kind === 'landed' ? requireCommit(db, typed) : requireOtherSeries(db, row, typed, kind);
}
