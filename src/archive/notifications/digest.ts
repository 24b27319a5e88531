import { sum } from 'd3-array';
import type { Store } from '../../store/dialect/dialect.ts';
import { MAY_BE_FORGED } from '../phrases/authenticity.ts';
import { formatCount } from '../phrases/count.ts';
import { PARTY_HEADINGS } from '../read/series-phrases.ts';
import { readQueueOverview, TURNS } from '../search/queue-overview.ts';
import type { TriageRow } from '../search/triage-rows.ts';
import type { MailText } from './mail.ts';
import { nameOf, oneLine } from './notice.ts';

/** Nobody reads further in a mail, and the page has the rest. */
const MAX_SERIES_PER_PARTY = 50;

export interface DigestLinks {
  queue: string;
  series(row: TriageRow): string;
}

function describeSeries(row: TriageRow, links: DigestLinks): string[] {
  const { title, version, patchCount, from, waiting, isSuspect } = row;
  return [
    `* ${oneLine(title) || '(no subject)'}`,
    `  v${version}, ${formatCount(patchCount, 'patch', 'patches')}, from ${oneLine(nameOf(from))}${isSuspect ? ` (${MAY_BE_FORGED})` : ''}`,
    `  Since ${waiting?.since?.slice(0, 10) ?? 'an unknown date'}: ${oneLine(waiting?.reason ?? '')}`,
    `  ${links.series(row)}`,
    '',
  ];
}

/** The queue as it is now, without its silent series. Returns undefined if that leaves nothing. */
export async function readDigest(store: Store, q: string, links: DigestLinks): Promise<MailText | undefined> {
  const { counts, rows } = await readQueueOverview(store, { q, parts: TURNS, limit: MAX_SERIES_PER_PARTY });
  const parties = TURNS.filter((party) => counts[party] > 0);
  if (parties.length === 0) return undefined;
  const lines = parties.flatMap((party) => {
    const more = counts[party] - rows[party].length;
    return [
      `${PARTY_HEADINGS[party]} (${counts[party]})`,
      '',
      ...rows[party].flatMap((row) => describeSeries(row, links)),
      ...(more > 0 ? [`And ${more} more.`, ''] : []),
    ];
  });
  return {
    subject: `Daily digest: ${formatCount(
      sum(parties, (party) => counts[party]),
      'open series',
      'open series',
    )}`,
    lines: [
      ...(q ? [`Only the series that match: ${oneLine(q)}`, ''] : []),
      ...lines,
      `The whole queue: ${links.queue}`,
    ],
  };
}
