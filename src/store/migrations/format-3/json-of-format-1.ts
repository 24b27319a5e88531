// Format 2 gave these more fields, and left the JSON that format 1 had stored as it was.
import { sql } from 'kysely';
import { inChunks } from '../../chunks.ts';
import { rewriteJson } from '../rewrite-json.ts';
import { sqlStep } from '../step.ts';

const events = { table: 'events', key: 'id', column: 'json' };
const lacks = (column: string, field: string) => sql`${sql.ref(column)} not like ${`%"${field}":%`}`;

export const JSON_OF_FORMAT_1 = [
  // Format 1 stored neither a commit's tips nor its paths, and below it gets the former.
  sqlStep(({ int }) => [
    sql`alter table commits add column lacks_paths ${int} not null default 0`,
    sql`update commits set lacks_paths = 1 where is_outdated = 1 and (fingerprint is null or fingerprint not like '%"tips":%')`,
  ]),
  rewriteJson<{ review: { fromSender: boolean } }>(
    { ...events, where: sql`type = 'review.added' and is_expired = 0 and ${lacks('json', 'senderMatch')}` },
    ({ review, ...event }) => ({
      ...event,
      review: { ...review, senderMatch: review.fromSender ? 'address' : 'none' },
    }),
  ),
  rewriteJson<object>(
    { ...events, where: sql`type like 'series.%' and is_expired = 0 and ${lacks('json', 'dependsOn')}` },
    (event) => ({ ...event, base: null, applies: null, conflict: null, dependsOn: [] }),
  ),
  rewriteJson<{ author: unknown }>(
    { table: 'patch_prints', key: 'message', column: 'fingerprint', where: lacks('fingerprint', 'topic') },
    (patch) => ({
      sender: patch.author,
      isRelayed: false,
      delivered: null,
      inverse: '',
      removedShare: 0,
      added: [],
      removed: [],
      topic: [],
      needs: [],
      creates: [],
      ...patch,
    }),
  ),
  rewriteJson<object>(
    { table: 'commits', key: 'id', column: 'fingerprint', where: lacks('fingerprint', 'tips') },
    (commit) => ({
      ...commit,
      committer: { name: null, email: null },
      signers: [],
      tips: [],
      isMerge: false,
    }),
  ),
  rewriteJson<{ patches: { id: number }[] }>(
    // Only the patches of format 1 end with their title.
    { table: 'series', key: 'id', column: 'profile', where: sql`profile like ${'%"}],"files":%'}` },
    async (series, db) => {
      const rows = await inChunks(
        series.patches.map(({ id }) => id),
        (chunk) => db.selectFrom('messages').select(['id', 'message_id']).where('id', 'in', chunk),
      );
      const messageIds = new Map(rows.map(({ id, message_id }) => [id, message_id]));
      return {
        ...series,
        patches: series.patches.map((patch) => ({
          messageId: messageIds.get(patch.id),
          files: [],
          sketch: [],
          ...patch,
        })),
      };
    },
  ),
];
