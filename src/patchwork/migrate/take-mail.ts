// Takes over what needs requests for each patch or cover: its mail, its comments and its checks.
import { asError } from 'catch-unknown';
import { importMail } from '../../archive/ingest/import.ts';
import { asksNotToBeArchived } from '../../archive/ingest/screen.ts';
import { HISTORY, inTransaction } from '../../archive/transaction.ts';
import { fileSource } from '../../sources/files/file-source.ts';
import { incomingMail } from '../../sources/incoming.ts';
import { readProjectFields, setProjectFields } from '../model/project-fields.ts';
import { Check, Project, WholeMail, type Cover } from './answers.ts';
import { Refusal } from './client.ts';
import { chooseChanges } from './merge.ts';
import { ACTOR, type Migration, type SurveyedCover } from './migration.ts';
import { rebuildMail, toMessageId } from './rebuild-mail.ts';
import { takeChecks, type TimedCheck } from './take-checks.ts';
import { claimsOf, findOnList, reserveIds, takeIds } from './take-ids.ts';
import Type, { type TSchema } from 'typebox';

export type Route = 'patches' | 'covers';
type Comment = Cover & { messageId: string; addressed: boolean | null };

/** Gives undefined for a part that Patchwork cannot serve, so that one broken patch does not stop the rest. */
export async function tryToRead<Result>(migration: Migration, read: () => Promise<Result>) {
  try {
    return await read();
  } catch (error) {
    // This throws if the whole server is down, or has locked us out.
    await migration.client.get(`projects/${migration.project.id}/`, Project);
    const isGone = error instanceof Refusal && error.status === 404;
    migration.report(isGone ? 'left-out' : 'unread', asError(error).message);
    return undefined;
  }
}

export function tryToList<Schema extends TSchema>(
  migration: Migration,
  path: string,
  schema: Schema,
  filters?: Record<string, string>,
) {
  return tryToRead(migration, async () => {
    const pages = [];
    for await (const page of migration.client.pages(path, Type.Array(schema), filters)) pages.push(page);
    return pages.flatMap((page) => page);
  });
}

/** Yields the mail that the list lacks, and adds every comment to `comments`. */
async function* fetchMail(migration: Migration, route: Route, items: SurveyedCover[], comments: Comment[]) {
  const { store, client, list } = migration;
  const toIncoming = (raw: Buffer, messageId: string, path: string) => {
    // The import skips such a mail, and notes it for `status`.
    if (!migration.keepsNoArchive && asksNotToBeArchived(raw))
      migration.report(
        'left-out',
        `left out <${messageId}>, which says "X-No-Archive: yes"; PATCHTRAIL_KEEP_NO_ARCHIVE=true takes such mail`,
      );
    return incomingMail(raw, raw.length, client.api.href + path);
  };
  const present = await findOnList(store.read, list, items);
  for (const { id, messageId } of items) {
    const path = `${route}/${id}/`;
    if (!present.has(messageId)) {
      const mail = await tryToRead(migration, () => client.get(path, WholeMail));
      if (!mail) continue;
      yield toIncoming(rebuildMail(mail), messageId, path);
    }
    const replies = ((await tryToList(migration, `${path}comments/`, WholeMail)) ?? []).map((reply) => ({
      ...reply,
      messageId: toMessageId(reply.msgid),
    }));
    await reserveIds(migration, 'comment', replies);
    const known = await findOnList(store.read, list, replies);
    for (const reply of replies) {
      if (!known.has(reply.messageId))
        yield toIncoming(rebuildMail(reply, messageId), reply.messageId, `${path}comments/`);
      const { msgid, date, submitter, addressed = null } = reply;
      comments.push({ id: reply.id, messageId: reply.messageId, msgid, date, submitter, addressed });
    }
  }
}

function takeComments(migration: Migration, all: Comment[]): Promise<void> {
  const { store, list, changes } = migration;
  return inTransaction(store, async ({ db }) => {
    const present = await findOnList(db, list, all);
    const comments = all.filter(({ messageId }) => present.has(messageId));
    await takeIds(
      db,
      migration,
      comments.flatMap((each) => claimsOf('comment', each, each.messageId, list)),
    );
    for (const { messageId: message_id, addressed } of comments) {
      const stored = (await readProjectFields(db, { message_id, list })).addressed;
      const ours = stored === null ? null : stored === 1;
      const field = { of: `<${message_id}>`, name: 'addressed flag', theirs: addressed, ours };
      if ((await chooseChanges(db, migration, [field])).length === 0) continue;
      await setProjectFields(db, { message_id, list }, { addressed }, ACTOR);
      changes.addressed++;
    }
  });
}

export async function takeMail(migration: Migration, route: Route, items: SurveyedCover[]): Promise<void> {
  const { store, extractor, list, keepsNoArchive } = migration;
  const comments: Comment[] = [];
  const source = fileSource(fetchMail(migration, route, items, comments));
  const counts = await importMail(
    store,
    extractor,
    source,
    { list, keepsNoArchive, isNews: false },
    {
      progressed() {},
      skipped() {},
      setAside: ({ origin, reason }) => migration.report('left-out', `set aside ${origin}: ${reason}`),
    },
  );
  migration.changes.mails += counts.new + counts.duplicate;
  await takeComments(migration, comments);
  if (route === 'covers') return;

  const checks = new Map<SurveyedCover, TimedCheck[]>();
  for (const patch of items) {
    const timed = [];
    for (const check of (await tryToList(migration, `patches/${patch.id}/checks/`, Check)) ?? [])
      timed.push({ ...check, moment: await migration.clock.read(check.date) });
    checks.set(patch, timed);
  }
  await inTransaction(store, (tx) => takeChecks(tx, migration, checks), HISTORY);
}
