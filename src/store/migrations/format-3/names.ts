import { sql } from 'kysely';
import { sqlStep } from '../step.ts';

/** Gives tables and columns the words that the code and the manual use. */
export const useCommonNames = sqlStep(() => [
  sql`alter table deliveries rename to receipts`,
  sql`alter table patch_prints rename to patch_fingerprints`,
  sql`alter table patchwork_marks rename to patchwork_fields`,
  sql`alter table raw_mails rename column deflated to compressed`,
  sql`alter table copies rename column substance to content_hash`,
  sql`alter table copies rename column cores to kept_text_hashes`,
  sql`alter table withdrawals rename column substance to content_hash`,
  sql`alter table series rename column profile to fingerprint`,
  ...['pending', 'set_aside', 'unmatched'].map(
    (table) => sql`alter table ${sql.table(table)} rename column notify to is_news`,
  ),
  // Within a JSON string the quotes would be escaped, so this finds only the key.
  sql`update facts set json = replace(json, '"proposal":{', '"seriesPart":{') where json like '%"proposal":{%'`,
]);
