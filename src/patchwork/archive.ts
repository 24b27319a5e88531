// Where Patchwork's ids, summaries and events follow the archive.
import { isByAddress } from '../archive/phrases/actor.ts';
import { addEventLog } from '../archive/events/retention.ts';
import { addNumbering } from '../archive/references/numberings.ts';
import { ofType, type Change } from '../archive/settle/changes.ts';
import { subscribe } from '../archive/transaction.ts';
import { addCounter } from '../store/admin/restored.ts';
import { declareTables } from '../store/tables.ts';
import { insertRows } from '../store/chunks.ts';
import type { Database } from '../store/schema.ts';
import { logArrivals } from './events/arrivals.ts';
import { logChanges } from './events/changes.ts';
import { summaryOf } from './mail/summary.ts';
import { forgetIds, passOnSeries } from './model/forget.ts';
import { giveUserId, numberMails, skipIds } from './model/ids.ts';
import { NUMBERING } from './model/numbering.ts';
import { learnListIdentities } from './model/projects.ts';
import { expirePatchworkEvents } from './store/events.ts';
import { PATCHWORK_TABLES } from './store/tables.ts';

async function follow(db: Database, change: Change): Promise<void> {
  if (change.type === 'userNamed') await giveUserId(db, change.name);
  if (change.type === 'placed') await numberMails(db, change.mails, change.series);
  if (change.type === 'erased') await forgetIds(db, change.senders, change.messageId);
  if (change.type === 'redacted') await forgetIds(db, change.senders);
  if (change.type === 'indexed') {
    const rows = change.copies.map((copy) => ({ message: copy.id, ...summaryOf(copy).row }));
    await insertRows(db, 'patchwork_mails', rows);
  }
}

subscribe(async ({ db }, { changes, news, by }) => {
  // A series would otherwise get a new id, for want of the mail that held its own.
  await passOnSeries(db, ofType(changes, 'left'));
  for (const change of changes) await follow(db, change);
  await learnListIdentities(
    db,
    ofType(changes, 'indexed').flatMap(({ copies }) => copies),
  );
  await logArrivals(db, ofType(news, 'received'), ofType(news, 'completed'));
  await logChanges(db, ofType(news, 'state', 'delegate', 'checked'), by && isByAddress(by) ? null : by);
});
declareTables(PATCHWORK_TABLES);
addCounter(skipIds);
addEventLog(expirePatchworkEvents);
addNumbering(NUMBERING);
