// The routes that the forms of bundles post to. `formRoutes` checks their origin and their CSRF token.
import type { FastifyReply } from 'fastify';
import { h, type ComponentChildren } from 'preact';
import Type from 'typebox';
import { loadBundlePatches, type BundleRow } from '../../archive/bundles/read.ts';
import { findBundlesFor, selectPatches } from '../../archive/bundles/selection.ts';
import { createBundle, deleteBundle, updateBundle } from '../../archive/bundles/write.ts';
import { BadInput } from '../../archive/errors.ts';
import { messageIdsOf } from '../../archive/tracking/annotate.ts';
import { serial } from '../api/schemas.ts';
import { summarisePage } from '../bundle-reads.ts';
import type { Context, Server } from '../context.ts';
import { statusOf } from '../errors.ts';
import { linksOf } from '../links.ts';
import { resolveListScope } from '../list-scope.ts';
import { BUNDLED_COOKIE, cookieOptions } from '../session.ts';
import { AddForm, arrowId, CreateForm, RenameForm, type BundleValues } from './bundle-forms.tsx';
import { bundleLink, bundleRefusalPage, chooseBundlePage, pageOf } from './bundle-pages.tsx';
import { sendPage } from './send.ts';
import {
  commonFields,
  optionalField,
  requireTargets,
  targetFields,
  toLocalPath,
  WRITE_OPTIONS,
} from './triage/form-guard.ts';
import { PATHS } from './triage/viewer.ts';

const flag = Type.Optional(Type.Boolean());
const ofBundle = { ...commonFields, ...targetFields, bundle: serial };
const ChooseBody = Type.Object({ ...commonFields, ...targetFields });
const CreateBody = Type.Object({
  ...ChooseBody.properties,
  name: Type.String(),
  list: Type.String(),
  public: flag,
});
const AddBody = Type.Object(ofBundle);
const ChangeBody = Type.Object({ ...ofBundle, name: optionalField, public: flag, typed: optionalField });
const ArrangeBody = Type.Object({
  ...ofBundle,
  position: optionalField,
  remove: flag,
  up: optionalField,
  down: optionalField,
});
const DeleteBody = Type.Object({ ...ofBundle, patchesHash: Type.String() });

function parsePosition(typed = ''): number {
  if (!/^\d{1,9}$/.test(typed.trim()))
    throw new BadInput(`expected the position to move to, as a number, got "${typed}"`);
  return Number(typed);
}

const isRefusal = (error: unknown): error is Error => error instanceof Error && statusOf(error) < 500;

/** Gives the answer, or says why it was refused and shows `form` again. */
async function orRefuse(
  reply: FastifyReply,
  back: string,
  form: ComponentChildren,
  answer: () => Promise<FastifyReply>,
) {
  try {
    return await answer();
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return sendPage(reply.code(statusOf(error)), bundleRefusalPage(error, back, form));
  }
}

/** A bundle is no part of the history, so its forms carry no actions that were seen. */
const toValues = (sent: BundleValues) => ({ ...sent, seen: undefined, back: toLocalPath(sent.back) });

export function bundleFormRoutes(server: Server, context: Context): void {
  const { store } = context;
  const db = store.read;
  // The choice of a bundle shows mail, which in a private archive needs the scope to read.
  const options = { ...WRITE_OPTIONS, config: { ...WRITE_OPTIONS.config, showsWhatItChanges: true } };

  /** Lets `save` put the chosen patches in a bundle. Without it, or if it is refused, this asks for the bundle. */
  function addChosen(
    reply: FastifyReply,
    sent: BundleValues,
    save?: (messageIds: string[]) => Promise<BundleRow & { added: number }>,
  ) {
    const values = toValues(sent);
    return orRefuse(reply, values.back, null, async () => {
      const all = await selectPatches(db, requireTargets(values));
      const ask = async (error?: Error) => {
        const choices = await findBundlesFor(db, all, reply.request.actor);
        const patches = await summarisePage(db, all);
        const page = chooseBundlePage({ ...choices, values, patches, patchCount: all.length, error });
        return sendPage(reply.code(error ? statusOf(error) : 200), page);
      };
      if (!save) return ask();
      try {
        const { id, added } = await save(messageIdsOf(all));
        return reply
          .setCookie(BUNDLED_COOKIE, `${id}-${added}`, cookieOptions(reply.request, context))
          .redirect(values.back, 303);
      } catch (error) {
        if (!isRefusal(error)) throw error;
        return ask(error);
      }
    });
  }

  /** Leads to the page that has a position, or the last patch. An arrow there takes the focus, to be pressed again. */
  async function linkToPosition(row: BundleRow, position: number, arrow?: 'up' | 'down') {
    const at = Math.min(position, (await loadBundlePatches(db, [row.id])).length);
    return bundleLink(row, pageOf(at)) + (arrow ? `#${arrowId(arrow, at)}` : '');
  }

  server.post(PATHS.chooseBundle, { ...options, schema: { body: ChooseBody } }, ({ body }, reply) =>
    addChosen(reply, body),
  );

  server.post(PATHS.addToBundle, { ...options, schema: { body: AddBody } }, ({ body, actor }, reply) =>
    addChosen(reply, body, (add) => updateBundle(store, body.bundle, { add }, actor)),
  );

  server.post(PATHS.createBundle, { ...options, schema: { body: CreateBody } }, ({ body, actor }, reply) => {
    const create = async (patches: string[]) => {
      const { filter: list } = await resolveListScope(context, body.list);
      const row = await createBundle(store, { name: body.name, public: body.public, list, patches }, actor);
      return { ...row, added: patches.length };
    };
    if (body.mail ?? body.series) return addChosen(reply, body, create);
    const values = toValues(body);
    return orRefuse(reply, values.back, h(CreateForm, { values, lists: [body.list] }), async () =>
      reply.redirect(bundleLink(await create([])), 303),
    );
  });

  server.post(PATHS.changeBundle, { ...options, schema: { body: ChangeBody } }, ({ body, actor }, reply) => {
    const values = toValues(body);
    const add = body.typed?.split(/\s+/).filter(Boolean);
    const form = add ? h(AddForm, { values }) : body.name !== undefined && h(RenameForm, { values });
    return orRefuse(reply, values.back, form, async () => {
      const row = await updateBundle(
        store,
        body.bundle,
        { name: body.name, public: body.public, add },
        actor,
      );
      // An admin cannot see another's bundle once it is private.
      if (!row.is_public && row.owner !== actor.name) return reply.redirect(linksOf(row.list).bundles, 303);
      return reply.redirect(add ? await linkToPosition(row, Infinity) : values.back, 303);
    });
  });

  server.post(
    PATHS.arrangeBundle,
    { ...options, schema: { body: ArrangeBody } },
    ({ body, actor }, reply) => {
      const back = toLocalPath(body.back);
      return orRefuse(reply, back, null, async () => {
        const arrow = (['up', 'down'] as const).find((each) => body[each]);
        const [, to = body.position, moved] = /^(\d+) (.+)$/s.exec(arrow ? (body[arrow] ?? '') : '') ?? [];
        const patches = moved
          ? [moved]
          : requireTargets({ mail: body.mail }).map(({ messageId }) => messageId);
        if (body.remove) {
          await updateBundle(store, body.bundle, { remove: patches }, actor);
          return reply.redirect(back, 303);
        }
        const position = parsePosition(to);
        const row = await updateBundle(store, body.bundle, { move: { patches, position } }, actor);
        return reply.redirect(await linkToPosition(row, position, arrow ?? 'up'), 303);
      });
    },
  );

  server.post(PATHS.deleteBundle, { ...options, schema: { body: DeleteBody } }, ({ body, actor }, reply) =>
    orRefuse(reply, toLocalPath(body.back), null, async () => {
      const { list } = await deleteBundle(store, body.bundle, actor, body.patchesHash);
      return reply.redirect(linksOf(list).bundles, 303);
    }),
  );
}
