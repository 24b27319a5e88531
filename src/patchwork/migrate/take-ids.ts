import { tombstoneOf } from '../../archive/index/tombstones.ts';
import { inTransaction } from '../../archive/transaction.ts';
import { findTombstones } from '../../store/admin/tombstones.ts';
import { findByMessageIds, loadLists } from '../../store/index/messages.ts';
import { OWN_IDS_AFTER } from '../../store/migrations/format-2/own-ids.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { adoptIds, type Claim } from '../model/adopt-ids.ts';
import { findNumbered, type Numbered } from '../model/ids.ts';
import type { Cover } from './answers.ts';
import type { Migration, SurveyedCover } from './migration.ts';

function describe({ key, list }: Numbered): string {
  if (key === '') return 'mail that was removed';
  return list ? `<${key}> on ${list}` : `"${key}"`;
}

export async function takeIds(db: Database, migration: Migration, claims: Claim[]): Promise<void> {
  const distinct = [...new Map(claims.map((claim) => [JSON.stringify(claim), claim])).values()];
  for (const [at, adoption] of (await adoptIds(db, distinct)).entries()) {
    const claim = distinct[at] as Claim;
    if (adoption.outcome === 'adopted') migration.changes.ids++;
    if (adoption.outcome === 'taken')
      migration.report(
        'id-taken',
        `the ${claim.kind} id ${claim.id} is already taken by ${describe(adoption.holder)}, so ${describe(claim)} has another`,
      );
  }
}

/** The claims for a mail's own id and for its sender's. */
export function claimsOf(kind: Claim['kind'], { id, submitter }: Cover, key: string, list: string): Claim[] {
  const person: Claim = {
    kind: 'person',
    id: submitter.id,
    key: submitter.email?.toLowerCase() ?? '',
    list: '',
  };
  return [{ kind, id, key, list }, ...(person.key ? [person] : [])];
}

/**
 * Another patchtrail counts from the same number as we do, so its ids are claimed before their mail is stored and
 * numbered. All other ids wait for the mail.
 */
export async function reserveIds(migration: Migration, kind: Claim['kind'], mails: SurveyedCover[]) {
  const { store, list } = migration;
  const atRisk = mails.filter(({ id }) => id > OWN_IDS_AFTER);
  if (atRisk.length === 0) return;
  await inTransaction(store, async ({ db }) => {
    const removed = await findTombstones(
      db,
      atRisk.map(({ messageId }) => tombstoneOf(messageId)),
    );
    for (const mail of atRisk.filter(({ messageId }) => !removed.has(tombstoneOf(messageId)))) {
      const claims = claimsOf(kind, mail, mail.messageId, list);
      for (const { id } of mail.series ?? [])
        if (!(await findNumbered(db, 'series', id)))
          claims.push({ kind: 'series', id, key: mail.messageId, list });
      await takeIds(db, migration, claims);
    }
  });
}

/** Finds those of the mails that are on the list, by Message-ID. */
export async function findOnList(db: Database, list: string, mails: { messageId: string }[]) {
  const rows = await findByMessageIds(db, new Set(mails.map(({ messageId }) => messageId)));
  const listings = await loadLists(
    db,
    rows.map(({ id }) => id),
  );
  const onList = new Set(listings.flatMap((each) => (each.list === list ? each.message : [])));
  return new Map<string, MessageRow>(
    rows.filter(({ id }) => onList.has(id)).map((row) => [row.message_id, row]),
  );
}
