import { isDeepStrictEqual } from 'node:util';
import { assemble, type Assembly, type Placement } from '../../assemble/assemble.ts';
import type { MailFacts } from '../../assemble/mail-facts.ts';
import { missingAncestors } from '../../assemble/threads.ts';
import { insertRows } from '../../store/chunks.ts';
import { updateMessage } from '../../store/index/messages.ts';
import { clearUnassembled } from '../../store/index/outdated.ts';
import { updateAwaited } from '../../store/index/related-threads.ts';
import { loadSeries } from '../../store/index/series.ts';
import { bit, type Database, type MessageRow } from '../../store/schema.ts';
import { toReviewChanges } from '../landing/judge-claims.ts';
import type { ExtractedMail } from '../parse/extract.ts';
import { loadAliases } from '../people/aliases.ts';
import { saveFixes } from '../references/save.ts';
import type { Change } from '../settle/changes.ts';
import { saveSeries } from '../settle/link-revisions.ts';
import type { Transaction } from '../transaction.ts';
import { loadAffectedMails } from './affected-mails.ts';
import { NO_STATE, placePlainReplies } from './plain-replies.ts';
import { saveReviews } from './save-reviews.ts';
import { findUpdatedSeries } from './updated-series.ts';

const NEW = { ...NO_STATE, state: 'new' } as const;

function placementColumns({ root, series, position, replaced, about, mail }: Placement) {
  const isReplacement = series !== null && series.positions.get(position ?? 0) !== mail;
  return {
    thread: root.id,
    series: series?.key.id ?? null,
    position,
    version: series && ((isReplacement ? mail.seriesPart?.version : null) ?? series.version ?? 1),
    replaced: bit(replaced),
    about: about?.id ?? null,
  };
}

function newlyComplete(assembled: Assembly['series'], wasInCompleteSeries: (id: number) => boolean) {
  return assembled.flatMap(({ series }): Change[] => {
    const first = series.positions.get(1) ?? series.key;
    return series.isComplete && !wasInCompleteSeries(first.id)
      ? [{ type: 'completed', series: series.key.id, patch: first.messageId }]
      : [];
  });
}

/** Records the missing ancestors, so that one that arrives late finds the threads that refer to it. */
function saveAwaited(
  db: Database,
  arrived: MailFacts[],
  all: MailFacts[],
  anyChanged: boolean,
): Promise<void> {
  const present = new Set(all.map(({ messageId }) => messageId));
  const absent = (anyChanged ? all : arrived).flatMap((mail) =>
    missingAncestors(mail, (id) => present.has(id)).map((message_id) => ({ message_id, referrer: mail.id })),
  );
  return updateAwaited(
    db,
    arrived.map(({ messageId }) => messageId),
    absent,
  );
}

/**
 * Recomputes threads, series and reviews, writes the difference and marks the series. Returns what would be
 * news of new mail. `changed` are the former rows of mails that
 * were removed or read again, and the rows of mails that must be assembled again for another reason.
 */
export async function reassemble(
  tx: Transaction,
  extracts: ExtractedMail[],
  changed: MessageRow[],
): Promise<Change[]> {
  const { db } = tx;
  const {
    rest: arrived,
    rows: replies,
    answered,
  } = changed.length === 0
    ? await placePlainReplies(db, extracts)
    : { rest: extracts, rows: [], answered: [] };
  const aliases = await loadAliases(db);
  const newMails = arrived.map(({ id, facts }) => ({ ...facts, id }));
  const affected = await loadAffectedMails(db, newMails, changed);
  const mails = [...affected.map(({ facts }) => facts), ...newMails];
  const { placements, series } = assemble(mails, aliases);

  const storedRows = new Map(affected.map(({ row }) => [row.id, row]));
  const extractedColumns = new Map(arrived.map(({ id, columns }) => [id, columns]));
  const newRows: MessageRow[] = [];
  for (const placement of placements) {
    const columns = placementColumns(placement);
    const [stored, extracted] = [storedRows.get(placement.mail.id), extractedColumns.get(placement.mail.id)];
    const hasState = columns.series !== null || placement.mail.kind === 'pull';
    // Spreading several objects into one takes ten times as long.
    if (extracted) newRows.push(Object.assign({}, extracted, columns, hasState ? NEW : NO_STATE));
    else if (!stored || isDeepStrictEqual(stored, { ...stored, ...columns })) continue;
    else await updateMessage(db, stored.id, hasState ? columns : { ...columns, ...NO_STATE });
  }
  await insertRows(
    db,
    'messages',
    newRows.sort((a, b) => a.id - b.id),
  );
  await saveAwaited(db, newMails, mails, changed.length > 0);
  const { reviews, series: retied } = await saveReviews(db, placements, changed.length > 0);
  await saveFixes(db, placements);

  const formerSeries = new Set([...storedRows.values(), ...changed].flatMap((row) => row.series ?? []));
  const former = await loadSeries(db, formerSeries);
  const marks = tx.marks();
  marks.addSeries([...answered, ...retied, ...formerSeries, ...series.map((each) => each.series.key.id)]);
  marks.addMails([...newRows, ...changed]);
  marks.addThreadsOf([
    ...replies,
    ...changed,
    ...storedRows.values(),
    ...placements.map(({ root }) => ({ thread: root.id })),
  ]);
  // Mail that is read again must be linked again, since the rules may have changed.
  await saveSeries(db, marks, series, former, changed.length > 0);
  if (changed.length > 0) await clearUnassembled(db, [...storedRows.keys()]);
  const moved = placements.filter(
    ({ mail, series: now }) => !now !== (storedRows.get(mail.id)?.series === null),
  );
  // A pull request that is no longer a cover has a state of its own again.
  marks.addMails(moved.flatMap(({ mail }) => (mail.kind === 'pull' && storedRows.get(mail.id)) || []));
  const placed = [...extracts, ...moved.map(({ mail }) => mail)].map(({ id }) => id);
  tx.report([{ type: 'placed', mails: placed, series: [...formerSeries] }]);

  const wereComplete = new Set(former.flatMap(({ id, complete }) => (complete ? id : [])));
  return [
    ...newlyComplete(series, (id) => wereComplete.has(storedRows.get(id)?.series ?? 0)),
    ...findUpdatedSeries(series, storedRows, wereComplete),
    ...toReviewChanges(reviews),
  ];
}
