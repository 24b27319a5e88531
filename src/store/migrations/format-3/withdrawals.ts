import { sql } from 'kysely';
import { sqlStep } from '../step.ts';

export const addWithdrawals = sqlStep(({ int, text, keyOnlyTable }) => [
  sql`create table withdrawals (raw ${int} not null, list ${text} not null, origin ${text} not null,
    message_id ${text}, sender ${text}, substance ${text}, cause ${int}, was_shown ${int} not null,
    status ${text} not null, actor ${text}, changed ${int} not null, primary key (raw, list)) ${keyOnlyTable}`,
  sql`create index withdrawals_by_message on withdrawals (message_id)`,
  sql`create index withdrawals_by_cause on withdrawals (cause)`,
  sql`create index withdrawals_by_status on withdrawals (status, list, changed)`,
]);
