import { BadInput } from '../archive/errors.ts';
import { listHasMail, summariseLists } from '../archive/read/lists.ts';
import { setList } from '../archive/tracking/lists.ts';
import { readIsPrivate } from '../settings/settings.ts';
import type { Store } from '../store/dialect/dialect.ts';
import { printJson, printLines, warn } from '../terminal/terminal.ts';
import { withExistingStore, withStore } from './with-store.ts';

/** `--no-address` gives false. */
type SetOptions = Partial<Record<'description' | 'address' | 'subscribe', string | false>> & {
  clonable?: boolean;
  thank?: boolean;
  json?: boolean;
};

async function print(store: Store, name: string | undefined, json = false): Promise<void> {
  const all = await summariseLists(store, { isPrivate: readIsPrivate(process.env), withEmpty: true });
  const lists = all.filter((list) => list.name === (name ?? list.name));
  if (name && lists.length === 0)
    throw new BadInput(
      `the archive has no list "${name}"; it has ${all.map((list) => list.name).join(', ') || 'none'}`,
    );
  if (json) return printJson(name ? lists[0] : lists);
  if (lists.length === 0) return printLines('The archive has no list.');
  for (const list of lists)
    await printLines(
      list.name,
      `  Description: ${list.description ?? 'none'}`,
      `  Address:     ${list.address ?? 'none'}`,
      `  Subscribe:   ${list.subscribe ?? 'none'}`,
      `  Clonable:    ${list.clonable ? 'yes' : 'no'}`,
      `  Thanks:      ${list.thank ? 'yes' : 'no'}`,
      `  Mails:       ${list.messages}`,
    );
}

export async function set(name: string, options: SetOptions): Promise<void> {
  const textOf = (value: string | false | undefined) => (value === false ? null : value);
  await withStore(async (store) => {
    await setList(store, name, {
      description: textOf(options.description),
      address: textOf(options.address),
      subscribe: textOf(options.subscribe),
      clonable: options.clonable,
      thank: options.thank,
    });
    if (!(await listHasMail(store, name))) warn(`the list "${name}" has no mail yet`);
    if (options.clonable && readIsPrivate(process.env))
      warn('the list cannot be cloned while PATCHTRAIL_PRIVATE is set');
    if (options.thank && !(process.env['SMTP_URL'] && process.env['PATCHTRAIL_PUBLIC_URL']))
      warn('the server needs SMTP_URL to send thanks, and PATCHTRAIL_PUBLIC_URL for their link');
    await print(store, name, options.json);
  });
}

export async function show(name: string | undefined, { json }: { json?: boolean }): Promise<void> {
  await withExistingStore((store) => print(store, name, json));
}
