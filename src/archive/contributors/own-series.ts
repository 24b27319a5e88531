// What an author may do to their own series, on a page or by mail. These are a maintainer's actions, within bounds.
import type { Store } from '../../store/dialect/dialect.ts';
import { loadRows } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { loadActions } from '../../store/tracking/actions.ts';
import { Forbidden, Unprocessable } from '../errors.ts';
import { loadAddressesOf } from '../people/contributors.ts';
import { actorName, isByAuthor } from '../phrases/actor.ts';
import { requireMail } from '../read/mail.ts';
import { isCover } from '../settle/current-patch.ts';
import { isOpen } from '../settle/state-rules.ts';
import { inAction, type Action, type ActionOptions, type Actor } from '../tracking/action.ts';
import { annotate, messageIdsOf } from '../tracking/annotate.ts';
import { loadLinkCorrections } from '../tracking/correction-kind.ts';
import { requirePastedMail } from '../tracking/correction-target.ts';
import { correct } from '../tracking/corrections.ts';
import { DECISION } from '../tracking/decisions.ts';
import { undo } from '../tracking/history.ts';
import { Unconfirmed } from '../tracking/refusals.ts';
import { requireTracked } from '../tracking/targets.ts';

/** Someone whose address is proven. `vet` runs first in their action, and may refuse it. */
export interface Author {
  address: string;
  vet?: (action: Action) => Promise<void>;
}

/** A series is its sender's, under any of their addresses. It is not a relay's, nor that of an author named in the text. */
export const isOwn = (addresses: string[], sender: string | null) =>
  sender !== null && addresses.includes(sender.toLowerCase());

/** Returns the current mails of the series that a mail is in. */
async function requireOwn(db: Database, address: string, row: MessageRow): Promise<MessageRow[]> {
  requireTracked(row);
  const mails = row.series === null ? [row] : await loadRows(db, 'series', [row.series]);
  const key = mails.find(({ id }) => id === row.series) ?? row;
  if (!isOwn(await loadAddressesOf(db, address), key.sender))
    throw new Forbidden(
      `only its sender can do this to a series, and <${key.message_id}> is not from ${address}`,
    );
  return mails.filter(({ replaced }) => !replaced);
}

function requireOpen(mails: MessageRow[]): MessageRow[] {
  const patches = mails.every(isCover) ? mails : mails.filter((row) => !isCover(row));
  const open = patches.filter(({ state }) => isOpen(state));
  if (open.length === 0) throw new Unprocessable(`the series is not open: it is ${patches[0]?.state}`);
  return open;
}

function asActor({ address, vet }: Author, check?: Author['vet']): Actor {
  return {
    name: actorName(address, 'author'),
    lists: null,
    async vet(action) {
      await vet?.(action);
      await check?.(action);
    },
  };
}

/** Closes the open patches of a series. */
export function withdrawSeries(
  store: Store,
  messageId: string,
  author: Author,
  { note, dryRun }: { note?: string } & Pick<ActionOptions, 'dryRun'> = {},
) {
  return inAction(store, asActor(author), { dryRun }, async (action) => {
    const { db } = action;
    const open = requireOpen(await requireOwn(db, author.address, await requireMail(db, messageId)));
    const targets = messageIdsOf(open).map((id) => ({ messageId: id, wholeSeries: false }));
    const said = `Withdrawn by its author${note?.trim() ? `: ${note.trim()}` : ''}`;
    await annotate(action, DECISION, targets, { state: 'not-applicable', note: said });
    return {};
  });
}

/** Says that a later series of the same author takes the place of this one. */
export async function replaceSeries(
  store: Store,
  messageId: string,
  target: string,
  author: Author,
  { dryRun }: Pick<ActionOptions, 'dryRun'> = {},
) {
  const by = asActor(author, async ({ db }) => {
    const earlier = await requireOwn(db, author.address, await requirePastedMail(db, messageId));
    const later = await requireOwn(db, author.address, await requirePastedMail(db, target));
    requireOpen(earlier);
    if (later.some(({ authenticity }) => authenticity === 'suspect'))
      throw new Forbidden('the newer series is suspect, and replaces nothing until a maintainer confirms it');
    const { outgoing, incoming } = await loadLinkCorrections(db, [...earlier, ...later]);
    const said = [...outgoing, ...incoming].find(
      ({ is_latest, kind, actor }) => is_latest && kind !== 'auto' && !isByAuthor(actor),
    );
    if (said)
      throw new Forbidden(
        `${said.actor} has corrected these revisions, so only a maintainer can change them`,
      );
  });
  const made = await correct(
    store,
    messageId,
    { kind: 'replaced-by', target, note: null, by },
    { dryRun },
  ).catch((error: unknown) => {
    throw error instanceof Unconfirmed
      ? new Unprocessable('the series that you named is the older one')
      : error;
  });
  if (made.unchanged) throw new Unprocessable(made.unchanged);
  return made;
}

export const isOwnAction = (addresses: string[], actor: string) =>
  addresses.some((address) => actorName(address, 'author') === actor);

export function undoOwn(store: Store, id: number, author: Author) {
  const by = asActor(author, async ({ db }) => {
    const actor = (await loadActions(db, [id])).get(id)?.actor ?? '';
    if (!isOwnAction(await loadAddressesOf(db, author.address), actor))
      throw new Forbidden('you can undo only what you did yourself');
  });
  return undo(store, id, by);
}
