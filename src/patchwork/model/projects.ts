// A project is a list.
import { group } from 'd3-array';
import type { ExtractedMail } from '../../archive/parse/extract.ts';
import { requireList, type Actor } from '../../archive/tracking/action.ts';
import { inTransaction } from '../../archive/transaction.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadLists } from '../../store/index/messages.ts';
import type { Database } from '../../store/schema.ts';
import { summaryOf } from '../mail/summary.ts';
import { loadAllOf } from '../store/listing.ts';
import { findNumbered, giveIds } from './ids.ts';
import { loadProfiles, setProfile, type Profiles } from './profiles.ts';

/** Patchwork's specification allows no longer address for a list, and no real List-Id is longer. */
const PLAIN_NAME = /^[\w.+=@-]{1,200}$/;

export async function listProjects(db: Database): Promise<string[]> {
  return (await loadAllOf(db, 'project')).map(({ key }) => key);
}

/** Gives the name of the list that an id or a link name stands for. */
export async function findProject(db: Database, typed: string): Promise<string | undefined> {
  const numbered = /^\d{1,15}$/.test(typed) ? await findNumbered(db, 'project', Number(typed)) : undefined;
  if (numbered) return numbered.key;
  const lists = await listProjects(db);
  const isTyped = (name?: string) => name?.toLowerCase() === typed.toLowerCase();
  const named = lists.find((list) => list === typed) ?? lists.find(isTyped);
  return (
    named ??
    [...(await loadProfiles(db, 'project', lists))].find(([, { link_name }]) => isTyped(link_name))?.[0]
  );
}

/** Makes a project of each of these lists, so that clients find a followed list before its first mail. */
export async function addProjects(store: Store, lists: string[]): Promise<void> {
  const known = new Set(lists.length > 0 ? await listProjects(store.read) : []);
  const added = lists
    .filter((list) => !known.has(list))
    .map((key) => ({ kind: 'project' as const, key, list: '' }));
  if (added.length > 0) await inTransaction(store, ({ db }) => giveIds(db, added));
}

export function updateProject(
  store: Store,
  list: string,
  fields: Profiles['project'],
  by: Actor,
): Promise<boolean> {
  requireList(by, [list], 'the project');
  return inTransaction(store, ({ db }) => setProfile(db, 'project', list, fields));
}

/** A project takes its List-Id and its address from the first mail that states them and that reached no other list. */
export async function learnListIdentities(db: Database, mails: ExtractedMail[]) {
  const telling = new Map(
    mails.flatMap((mail) =>
      PLAIN_NAME.test(summaryOf(mail).listId ?? '') ? [[mail.id, summaryOf(mail)] as const] : [],
    ),
  );
  if (telling.size === 0) return;
  const projects = await listProjects(db);
  const profiles = await loadProfiles(db, 'project', projects);
  if (projects.every((list) => profiles.get(list)?.list_id)) return;
  const lists = [...group(await loadLists(db, [...telling.keys()]), ({ message }) => message).values()];
  const byList = group(lists.filter((each) => each.length === 1).flat(), ({ list }) => list);
  for (const [list, [first]] of byList) {
    if (profiles.get(list)?.list_id) continue;
    const { listId, listAddress = '' } = telling.get(first?.message ?? 0) ?? {};
    await setProfile(db, 'project', list, {
      list_id: listId,
      list_email: PLAIN_NAME.test(listAddress) ? listAddress : undefined,
    });
  }
}
