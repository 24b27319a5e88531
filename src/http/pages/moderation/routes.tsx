import type { FastifyReply } from 'fastify';
import Type from 'typebox';
import { parseEmail } from '../../../archive/access/tokens.ts';
import {
  blockableLists,
  blockSender,
  listBlocks,
  unblockSender,
} from '../../../archive/moderation/blocks.ts';
import { hideMail, unhideMail } from '../../../archive/moderation/hide.ts';
import { readModerations } from '../../../archive/moderation/history.ts';
import {
  discardCopies,
  readWithheld,
  readWithheldRaw,
  releaseCopies,
  summariseWithheld,
} from '../../../archive/moderation/withheld.ts';
import type { Context, Server } from '../../context.ts';
import { sendText } from '../../downloads.ts';
import { ALL_LISTS } from '../../links.ts';
import { findMatchesToHide } from '../../matches-to-hide.ts';
import { sendPage } from '../send.ts';
import {
  commonFields,
  optionalField,
  requireChecked,
  targetFields,
  toLocalPath,
  WRITE_OPTIONS,
} from '../triage/form-guard.ts';
import { PATHS } from '../triage/viewer.ts';
import {
  BlockList,
  confirmationPage,
  EntryList,
  moderationLink,
  ModerationPage,
  VIEWS,
  WithheldList,
} from './pages.tsx';
import { serial } from '../../api/schemas.ts';

const ROWS_PER_PAGE = 100;
const options = { ...WRITE_OPTIONS, config: { scope: 'moderate', needsSession: true } } as const;
const fields = { ...commonFields, note: optionalField };

function readRoutes(server: Server, { store }: Context): void {
  const querystring = Type.Object({ view: Type.Optional(Type.Enum(VIEWS)), before: Type.Optional(serial) });
  server.get(
    PATHS.moderation,
    { config: options.config, schema: { querystring } },
    async ({ query, actor }, reply) => {
      const db = store.read;
      const { view = 'held', before } = query;
      const paging = { before, limit: ROWS_PER_PAGE };
      async function readView() {
        if (view === 'senders') {
          const lists = await blockableLists(db, actor);
          return { children: <BlockList blocks={await listBlocks(db, actor)} lists={lists} /> };
        }
        if (view === 'history') {
          const { items, next } = await readModerations(db, actor, paging);
          return { next, children: <EntryList entries={items} /> };
        }
        const { items, next } = await readWithheld(db, actor, view, paging);
        return { next, children: <WithheldList status={view} items={items} /> };
      }
      const counts = await summariseWithheld(db, actor.lists);
      return sendPage(reply, <ModerationPage view={view} counts={counts} {...await readView()} />);
    },
  );
  server.get(
    `${PATHS.moderation}/:copy/raw`,
    { config: options.config, schema: { params: Type.Object({ copy: serial }) } },
    async ({ params, actor }, reply) =>
      sendText(reply, await readWithheldRaw(store.read, actor, params.copy)),
  );
}

export function moderationRoutes(server: Server, context: Context): void {
  const { store, dispatcher } = context;
  const goTo = (reply: FastifyReply, path: string) => {
    dispatcher.wake();
    return reply.redirect(path, 303);
  };
  readRoutes(server, context);

  const HideBody = Type.Object({
    ...fields,
    mail: targetFields.mail,
    q: optionalField,
    list: optionalField,
    block: optionalField,
    confirmed: Type.Optional(Type.Boolean()),
  });
  server.post(PATHS.hide, { ...options, schema: { body: HideBody } }, async ({ body, actor: by }, reply) => {
    const { q, list = ALL_LISTS, note } = body;
    const mails =
      q === undefined ? requireChecked(body.mail) : await findMatchesToHide(context, reply, q, list);
    if (q !== undefined && !body.confirmed)
      return sendPage(reply, confirmationPage(q, list, await hideMail(store, mails, { by, dryRun: true })));
    // A sender chooses the address, and must not be able to have a whole domain blocked by it.
    const sender = body.block && parseEmail(body.block);
    await hideMail(store, mails, { by, note });
    if (sender)
      for (const each of by.lists ?? [null]) await blockSender(store, { sender, list: each }, { by, note });
    return goTo(reply, moderationLink('history'));
  });

  const UnhideBody = Type.Object({ ...fields, mail: targetFields.mail, entry: Type.Optional(serial) });
  server.post(
    PATHS.unhide,
    { ...options, schema: { body: UnhideBody } },
    async ({ body, actor: by }, reply) => {
      await unhideMail(store, body.entry ? { entry: body.entry } : requireChecked(body.mail), {
        by,
        note: body.note,
      });
      return goTo(reply, toLocalPath(body.back));
    },
  );

  const CopiesBody = Type.Object({ ...fields, copy: Type.Optional(Type.Array(serial)) });
  for (const [path, decide] of [
    [PATHS.release, releaseCopies],
    [PATHS.discard, discardCopies],
  ] as const)
    server.post(path, { ...options, schema: { body: CopiesBody } }, async ({ body, actor: by }, reply) => {
      await decide(store, requireChecked(body.copy), { by, note: body.note });
      return goTo(reply, toLocalPath(body.back));
    });

  const BlockBody = Type.Object({ ...fields, sender: Type.String(), list: optionalField });
  for (const [path, change] of [
    [PATHS.block, blockSender],
    [PATHS.unblock, unblockSender],
  ] as const)
    server.post(path, { ...options, schema: { body: BlockBody } }, async ({ body, actor: by }, reply) => {
      await change(store, body, { by, note: body.note });
      return goTo(reply, toLocalPath(body.back));
    });
}
