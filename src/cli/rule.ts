import { listHasMail } from '../archive/read/lists.ts';
import { listRules, removeRule, setRule } from '../archive/tracking/delegation-rules.ts';
import { printItems } from '../terminal/listing.ts';
import { printJson, printLines, warn } from '../terminal/terminal.ts';
import { withExistingStore } from './with-store.ts';

export async function add(
  path: string,
  delegate: string,
  options: { list: string; by: string; json?: boolean },
): Promise<void> {
  const rule = await withExistingStore(async (store) => {
    if (!(await listHasMail(store, options.list))) warn(`the list "${options.list}" has no mail yet`);
    return setRule(store, { list: options.list, path, delegate }, options.by);
  });
  if (options.json) return printJson(rule);
  await printLines(
    `On ${rule.list}, ${rule.path} goes to ${rule.delegate}. Open patches that changed hands: ${rule.changed}`,
  );
}

export async function list(options: { list?: string; json?: boolean }): Promise<void> {
  const rules = await withExistingStore((store) => listRules(store.read, options.list));
  await printItems(rules, options, 'There are no rules.', (rule) => ({
    LIST: rule.list,
    PATH: rule.path,
    DELEGATE: rule.delegate,
    BY: rule.by,
    DATE: rule.date,
  }));
}

export async function remove(path: string, options: { list: string }): Promise<void> {
  const rule = await withExistingStore((store) =>
    removeRule(store, { list: options.list, path }, 'operator'),
  );
  await printLines(`Removed the rule for ${rule.path}. Open patches that changed hands: ${rule.changed}`);
}
