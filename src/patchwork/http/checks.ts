import type { ProjectMail } from '../model/project-mail.ts';
import { findCheckRowId } from '../model/ids.ts';
import { listChecks } from '../model/read.ts';
import { findUser } from '../model/users.ts';
import { requireList } from '../../archive/tracking/action.ts';
import { addCheck, parseCheckUrl } from '../../archive/tracking/checks.ts';
import { MAX_LENGTH as MAX_STORED } from '../../archive/tracking/validate.ts';
import { CHECK_STATES, type CheckState } from '../../query/tree.ts';
import type { Row } from '../../store/durable-schema.ts';
import type { Context } from '../../http/context.ts';
import { expected, orNull, readBody, text } from './body.ts';
import { loadEmbedder, MAX_LENGTH } from './embedded.ts';
import { found, requireId, type AddRoute, type Call } from './route.ts';
import { resolve, spanOf } from './filters.ts';
import { answerPage, pageOf } from './paging.ts';
import { requireEntry } from './patches.ts';

/** Patchwork also takes a state's number, which counts from 0 in this order. */
const parseState = (typed: string): CheckState | undefined =>
  CHECK_STATES.find((state, number) => state === typed.toLowerCase() || String(number) === typed);

const CHECK_FIELDS = {
  state(value: unknown) {
    const state = parseState(text(MAX_STORED.name)(value));
    if (!state) throw expected(`one of ${CHECK_STATES.join(', ')}`, value);
    return state;
  },
  context(value: unknown) {
    const context = text(MAX_STORED.name)(value);
    if (!/^[\w-]+$/.test(context)) throw expected('letters, digits, "_" and "-"', value);
    return context;
  },
  target_url: orNull((value) => parseCheckUrl(text(MAX_LENGTH.checkUrl)(value))),
  description: orNull(text(MAX_STORED.description)),
};

export function checkRoutes(route: AddRoute, { store }: Context): void {
  const db = store.read;
  async function toChecks({ root }: Call, { row, list }: ProjectMail, checks: Row<'checks'>[]) {
    const embed = await loadEmbedder(db, root, { mails: [row], checks: checks.map(({ id }) => id) });
    return checks.map((check) => ({
      ...embed.check(check, row, list),
      user: embed.user(check.actor),
      description: check.description,
    }));
  }
  async function toOneCheck(call: Call, patch: ProjectMail, isMeant: (check: Row<'checks'>) => boolean) {
    return found((await toChecks(call, patch, (await listChecks(db, patch)).filter(isMeant)))[0]);
  }

  route('GET', '/patches/:id/checks', {}, async (call) => {
    const { query } = call;
    const patch = await requireEntry(db, 'patch', call);
    const { since = -Infinity, before = Infinity } = spanOf(query);
    const users = await resolve(query, 'user', (typed) => findUser(db, typed));
    const states = await resolve(query, 'state', parseState);
    const stored = (await listChecks(db, patch)).filter(
      ({ created, actor, state }) =>
        created >= since &&
        created < before &&
        (users?.includes(actor) ?? true) &&
        (states?.includes(state) ?? true),
    );
    const checks = (await toChecks(call, patch, stored)).filter(
      ({ context }) => query.context?.includes(context) ?? true,
    );
    return answerPage(call, (paging) =>
      pageOf(
        checks,
        { query, paging },
        {
          searched: ({ context, description }) => [context, description ?? ''],
          orders: {
            id: ({ id }) => id,
            date: ({ date }) => date,
            user: ({ user }) => user?.id ?? 0,
            state: ({ state }) => CHECK_STATES.indexOf(state),
            context: ({ context }) => context,
            target_url: ({ target_url }) => target_url ?? '',
            description: ({ description }) => description ?? '',
          },
        },
      ),
    );
  });

  route('GET', '/patches/:id/checks/:check', {}, async (call) => {
    const rowId = await findCheckRowId(db, requireId(call.params.check));
    return toOneCheck(call, await requireEntry(db, 'patch', call), ({ id }) => id === rowId);
  });

  route('POST', '/patches/:id/checks', { scope: 'checks' }, async (call) => {
    const { actor, body } = call.request;
    const patch = await requireEntry(db, 'patch', call);
    const messageId = patch.row.message_id;
    requireList(actor, [patch.list], `<${messageId}>`);
    const {
      state,
      context = 'default',
      target_url: url,
      description,
    } = readBody(body, CHECK_FIELDS, ['state']);
    const check = { state: found(state), context, url, description };
    const added = await addCheck(store, { messageId, wholeSeries: false }, check, actor);
    call.reply.code(201);
    return toOneCheck(call, patch, ({ action }) => action === added.action);
  });
}
