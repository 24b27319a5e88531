import { formatCount } from '../archive/phrases/count.ts';
import { acceptWithdrawals, describeWithdrawals, keepMail } from '../archive/withdrawals/decide.ts';
import { printItems } from '../terminal/listing.ts';
import { printLines } from '../terminal/terminal.ts';
import { withExtractor } from './with-extractor.ts';
import { requireArchive, withExistingStore } from './with-store.ts';

interface Options {
  list?: string;
  by: string;
  json?: boolean;
}

export async function list(options: Options): Promise<void> {
  const rows = await withExistingStore((store) => describeWithdrawals(store.read, options.list));
  await printItems(rows, options, 'No mail is withdrawn.', (row) => ({
    STATUS: row.status,
    LIST: row.list,
    DATE: row.date,
    COPY: row.copy,
    FROM: row.from,
    'MESSAGE-ID': row.messageId,
  }));
}

async function decide(verb: string, work: Parameters<typeof withExtractor<number>>[0]): Promise<void> {
  await requireArchive();
  await printLines(`${verb} ${formatCount(await withExtractor(work), 'mail')}`);
}

export const accept = (messageIds: string[], options: Options) =>
  decide('Withdrew', (store, extract) => acceptWithdrawals(store, extract, { ...options, messageIds }));

export const reject = (messageIds: string[], options: Options) =>
  decide('Kept', (store, extract) => keepMail(store, extract, 'held', { ...options, messageIds }));

export const undo = (messageIds: string[], options: Options) =>
  decide('Brought back', (store, extract) =>
    keepMail(store, extract, 'withdrawn', { ...options, messageIds }),
  );
