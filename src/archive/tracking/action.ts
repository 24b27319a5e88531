// An action is one write by one person, on one mail or on many. It is stored or refused as a whole.
import { group } from 'd3-array';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadLists } from '../../store/index/messages.ts';
import type { MessageRow } from '../../store/schema.ts';
import { insertAction } from '../../store/tracking/actions.ts';
import { isByAddress } from '../phrases/actor.ts';
import { inTransaction, type Transaction } from '../transaction.ts';
import { Forbidden } from './refusals.ts';

/** The holder of a token, or a bare name for someone who has the archive itself and so may write on every list. */
export type Actor =
  | string
  | {
      name: string;
      lists: string[] | null;
      /** Runs first in each of their actions, under the write lock, and may refuse it. */
      vet?: ((action: Action) => Promise<void>) | undefined;
    };

export interface ActionOptions {
  /** The last action that the writer knows of. To override a later one on these mails is a `Conflict`. */
  lastAction?: number;
  /** The later actions that the writer knows of too, because a `Conflict` showed them. */
  seen?: number[];
  /** Gives the result, and stores nothing. */
  dryRun?: boolean;
  /** For what was done in another system: the action carries this time, and logs no events. */
  originalTime?: number;
}

export interface Action extends Transaction, Pick<ActionOptions, 'lastAction' | 'seen'> {
  id: number;
  actor: Actor;
  /** The actor's name. */
  by: string;
}

export const nameOf = (actor: Actor) => (typeof actor === 'string' ? actor : actor.name);

/** A mail that reached several lists has one state, which the maintainers of each may set. */
export function mayWriteOn(actor: Actor, lists: string[]): boolean {
  return typeof actor === 'string' || (actor.lists?.some((list) => lists.includes(list)) ?? true);
}

export function requireList(actor: Actor, lists: string[], what: string): void {
  if (typeof actor !== 'string' && !mayWriteOn(actor, lists))
    throw new Forbidden(
      `the token may write only on ${actor.lists?.join(', ')}, but ${what} is on ${lists.join(', ')}`,
    );
}

export async function requireWritable({ db, actor }: Action, mails: MessageRow[]): Promise<void> {
  if (typeof actor === 'string' || actor.lists === null) return;
  const lists = group(
    await loadLists(
      db,
      mails.map(({ id }) => id),
    ),
    ({ message }) => message,
  );
  for (const { id, message_id } of mails)
    requireList(
      actor,
      (lists.get(id) ?? []).map(({ list }) => list),
      `<${message_id}>`,
    );
}

/** Rolls an action back, and ends it with this result. `repeated` is the earlier action that already did its work. */
export class Unstored extends Error {
  constructor(
    readonly result: object,
    readonly repeated: number | null = null,
  ) {
    super('the action was not stored');
  }
}

/** Stores an action in a transaction, which may hold many. */
export async function beginAction(tx: Transaction, actor: Actor): Promise<Action> {
  const by = nameOf(actor);
  if (!isByAddress(by)) tx.report([{ type: 'userNamed', name: by }]);
  const action = { ...tx, id: await insertAction(tx.db, by, tx.now), actor, by };
  if (typeof actor !== 'string') await actor.vet?.(action);
  return action;
}

/** Runs work as one action, and adds the action's number to its result. A dry run has none. */
export async function inAction<Result extends object>(
  store: Store,
  actor: Actor,
  { lastAction, seen, dryRun, originalTime }: ActionOptions,
  work: (action: Action) => Promise<Result>,
): Promise<Result & { action: number | null }> {
  try {
    const cause = { isNews: originalTime === undefined, by: nameOf(actor) };
    return await inTransaction(
      store,
      async (tx) => {
        const action = await beginAction({ ...tx, now: originalTime ?? tx.now }, actor);
        const result = await work({ ...action, lastAction, seen });
        // A dry run does all the work first, so that it cannot differ from the real one.
        if (dryRun) throw new Unstored(result);
        return { ...result, action: action.id };
      },
      cause,
    );
  } catch (error) {
    if (error instanceof Unstored) return { ...(error.result as Result), action: error.repeated };
    throw error;
  }
}
