import { insertRows } from '../../store/chunks.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { deleteBlock, findBlocks, loadBlocks } from '../../store/moderation/blocks.ts';
import type { BlockRow } from '../../store/moderation/schema.ts';
import { loadListNames, loadListRows } from '../../store/read/lists.ts';
import type { Database } from '../../store/schema.ts';
import { parseEmail } from '../access/tokens.ts';
import { NotFound } from '../errors.ts';
import { toIso } from '../phrases/time.ts';
import { nameOf, type Actor } from '../tracking/action.ts';
import { HISTORY, inTransaction } from '../transaction.ts';
import { listsOf, mayModerate, noteModeration, requireModerator, type Moderating } from './history.ts';

export interface Block {
  /** An address, or a domain after "@". */
  sender: string;
  /** Without one, it is for all lists. */
  list?: string | null | undefined;
}

function parseBlock({ sender, list }: Block, actor: Actor) {
  const lists = list ? [list] : [];
  requireModerator(actor, lists, 'the block');
  const domain = /^\*?(@[^\s\p{C}@<>",]{1,200})$/u.exec(sender.trim())?.[1];
  return { target: domain?.toLowerCase() ?? parseEmail(sender), lists };
}

const describe = ({ sender, list, actor, created }: BlockRow) => ({
  sender,
  list: list || null,
  by: actor,
  date: toIso(created),
});
export type BlockRecord = ReturnType<typeof describe>;

export async function listBlocks(db: Database, actor: Actor): Promise<BlockRecord[]> {
  return (await loadBlocks(db)).filter(({ list }) => !list || mayModerate(actor, [list])).map(describe);
}

/** A list can be described before it has mail, and so before its first spam. */
async function loadAllLists(db: Database): Promise<string[]> {
  const described = (await loadListRows(db)).map(({ name }) => name);
  return [...new Set([...(await loadListNames(db)), ...described])].sort();
}

/** The empty name stands for all lists. */
export async function blockableLists(db: Database, actor: Actor): Promise<string[]> {
  return listsOf(actor) ?? ['', ...(await loadAllLists(db))];
}

/** Withholds what the sender sends from now on. Blocking twice changes nothing. */
export function blockSender(store: Store, block: Block, how: Moderating): Promise<BlockRecord> {
  const done = parseBlock(block, how.by);
  const list = block.list ?? '';
  return inTransaction(
    store,
    async (tx) => {
      // A token's own list counts even if all its mail is hidden.
      if (list && !(await blockableLists(tx.db, how.by)).includes(list))
        throw new NotFound(`the archive has no list "${list}"`);
      const known = (await findBlocks(tx.db, [done.target])).find((each) => each.list === list);
      if (known) return describe(known);
      const row = { sender: done.target, list, actor: nameOf(how.by), created: tx.now };
      await insertRows(tx.db, 'blocks', [row]);
      await noteModeration(tx, 'block', how, done);
      return describe(row);
    },
    HISTORY,
  );
}

/** What was blocked meanwhile waits to be released. */
export function unblockSender(store: Store, block: Block, how: Moderating): Promise<void> {
  const done = parseBlock(block, how.by);
  return inTransaction(
    store,
    async (tx) => {
      if (!(await deleteBlock(tx.db, done.target, block.list ?? '')))
        throw new NotFound(`${done.target} is not blocked on ${block.list || 'all lists'}`);
      await noteModeration(tx, 'unblock', how, done);
    },
    HISTORY,
  );
}
