import Type from 'typebox';
import { NotFound } from '../archive/errors.ts';
import { listHasMail } from '../archive/read/lists.ts';
import { requireMail } from '../archive/read/mail.ts';
import type { Context } from './context.ts';
import { ALL_LISTS, filterOf, linksOf, type Links } from './links.ts';

export const byList = Type.Object({ list: Type.String() });
export const byListAndId = Type.Object({ list: Type.String(), id: Type.String() });

/** The list that a path names. `filter` is undefined for all lists. */
export interface ListScope {
  filter: string | undefined;
  links: Links;
}

/** A list that the settings follow exists even before its first mail arrives. */
export async function isList({ store, settings }: Context, name: string): Promise<boolean> {
  const isFollowed = settings.mailboxes.some(({ lists }) => lists.some((list) => list.name === name));
  return name === ALL_LISTS || isFollowed || (await listHasMail(store, name));
}

export function scopeOf(name: string): ListScope {
  return { filter: filterOf(name), links: linksOf(name) };
}

export async function resolveListScope(context: Context, name: string): Promise<ListScope> {
  const list = name.toLowerCase();
  if (!(await isList(context, list))) throw new NotFound(`the archive has no list named "${name}"`);
  return scopeOf(list);
}

/** A mail is found under any list's name, since threads cross lists. */
export async function findMailInList(context: Context, { list, id }: { list: string; id: string }) {
  const { links } = await resolveListScope(context, list);
  return { links, row: await requireMail(context.store.read, id) };
}
