// Format 2 gave these more fields, and left the JSON that format 1 had stored as it was.
import { sql } from 'kysely';
import { rewriteJson } from '../rewrite-json.ts';

const events = { table: 'events', key: 'id', column: 'json' };
const lacks = (column: string, field: string) => sql`${sql.ref(column)} not like ${`%"${field}":%`}`;

export const JSON_OF_FORMAT_1 = [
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
];
