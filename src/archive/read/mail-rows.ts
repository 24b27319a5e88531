import { group } from 'd3-array';
import { SUSPECT, type MailFacts } from '../../assemble/mail-facts.ts';
import { parseFacts } from '../../store/index/messages.ts';
import { emptyTally, loadTallies } from '../../store/read/credits.ts';
import { loadRowsBy } from '../../store/read/mail-rows.ts';
import { splitLists } from '../../store/read/mail-status.ts';
import type { Database } from '../../store/schema.ts';
import { loadLatestChecks } from '../../store/tracking/checks.ts';
import { toAuthenticity, type Authenticity } from './authenticity.ts';
import { toCheckRecord } from './check-record.ts';
import type { Summary } from './records.ts';
import { toIso } from '../phrases/time.ts';

export type Badges = Pick<Summary, 'tally' | 'added' | 'removed' | 'damaged' | 'checks' | 'state'> & {
  authenticity: Pick<Authenticity, 'result'> | null;
};

/** A mail as a row on a page shows it. It costs far less than a `Summary`. */
export type MailRow = Badges &
  Pick<Summary, 'messageId' | 'subject' | 'from' | 'date' | 'kind' | 'title' | 'delegate' | 'lists'>;

export interface Excerpted {
  id: number;
  subject: string | null;
  /** Null until a mail of an older format has been read again. */
  excerpt: string | null;
  /** If this is false, a match that is only in a quote is not shown. */
  hasDiff?: boolean;
}

/** The mails with these ids or in these threads, in no order. */
export async function readMailRows(
  db: Database,
  column: 'id' | 'thread',
  values: number[],
): Promise<(Excerpted & { facts: MailFacts; mail: MailRow })[]> {
  const rows = (await loadRowsBy[column](db, values)).map((row) => ({
    row,
    facts: parseFacts(row.json, row),
  }));
  const patches = rows.filter(({ facts }) => facts.kind === 'patch').map(({ row }) => row.id);
  const tallies = await loadTallies(db, patches);
  const checked = rows.filter(({ row }) => row.state && row.hasChecks).map(({ row }) => row.message_id);
  const checks = group(await loadLatestChecks(db, checked), ({ message_id }) => message_id);
  return rows.map(({ row, facts }) => {
    const heading = facts.kind === 'pull' ? undefined : facts.seriesPart;
    const diff = facts.kind === 'patch' ? facts.seriesPart : undefined;
    const mail = {
      messageId: row.message_id,
      subject: facts.subject,
      from: facts.from,
      date: toIso(facts.date),
      kind: facts.kind,
      title: heading?.title ?? null,
      added: diff?.added ?? null,
      removed: diff?.removed ?? null,
      damaged: row.damaged === 1,
      authenticity: facts.relay === SUSPECT ? toAuthenticity('suspect') : null,
      tally: tallies.get(row.id) ?? emptyTally(),
      checks: (checks.get(row.message_id) ?? []).map(toCheckRecord),
      state: row.state,
      delegate: row.state && row.delegate,
      lists: splitLists(row.lists),
    };
    return {
      id: row.id,
      subject: facts.subject,
      excerpt: row.excerpt,
      hasDiff: row.has_diff === 1,
      facts,
      mail,
    };
  });
}
