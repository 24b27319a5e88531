// Patches, covers and series.
import type { ProjectMail } from '../model/project-mail.ts';
import { findNumbered } from '../model/ids.ts';
import { findProjectMail, NUMBERED_STATES, orderFieldsOf, type ProjectMailKind } from '../model/read.ts';
import { updatePatch } from '../model/update.ts';
import { BadInput } from '../../archive/errors.ts';
import { MAX_FIELD_LENGTH } from '../mail/summary.ts';
import type { Database } from '../../store/schema.ts';
import type { Context } from '../../http/context.ts';
import { boolean, expected, listOf, orNull, readBody, reference, text } from './body.ts';
import { fieldError } from './errors.ts';
import { found, requireId, type AddRoute, type Call } from './route.ts';
import { filterOf, parseState, resolve } from './filters.ts';
import { answerPage, orderOf } from './paging.ts';

export const PATHS = { patch: '/patches', cover: '/covers', series: '/series' };

const PATCH_FIELDS = {
  state(value: unknown) {
    const state = parseState(text(MAX_FIELD_LENGTH)(value));
    if (!state) throw expected(`one of ${NUMBERED_STATES.join(', ')}`, value);
    return state;
  },
  delegate: orNull(reference),
  archived: boolean,
  commit_ref: orNull(text(MAX_FIELD_LENGTH)),
  pull_url: orNull(text(MAX_FIELD_LENGTH)),
  related: listOf(reference),
};

/** The patch or cover that a path's `id` names. */
export async function requireEntry(
  db: Database,
  kind: ProjectMailKind,
  { params }: Call,
): Promise<ProjectMail> {
  return found(await findProjectMail(db, kind, requireId(params.id)));
}

async function requireDelegate(db: Database, user: number): Promise<string> {
  const name = (await findNumbered(db, 'user', user))?.key;
  if (name === undefined) throw fieldError('delegate', `expected the id of a user, got ${user}`);
  return name;
}

function requirePatches(db: Database, ids: number[]) {
  return resolve({ related: ids.map(String) }, 'related', async (typed) => {
    const patch = await findProjectMail(db, 'patch', Number(typed));
    if (!patch) throw fieldError('related', `expected the id of a patch, got ${typed}`);
    return patch;
  });
}

export function patchRoutes(route: AddRoute, { store, reads }: Context): void {
  const db = store.read;
  const detail = (kind: ProjectMailKind, { root, params, reply }: Call) =>
    reads.json('patchworkDetail', { root, kind, id: requireId(params.id) }, reply);

  for (const kind of ['patch', 'cover', 'series'] as const) {
    route('GET', PATHS[kind], {}, async (call) => {
      const [filter, order] = [await filterOf(db, kind, call), orderOf(call.query, orderFieldsOf(kind))];
      return answerPage(call, (paging) =>
        reads('patchworkList', { root: call.root, kind, listing: { filter, order, ...paging } }, call.reply),
      );
    });
    route('GET', `${PATHS[kind]}/:id`, {}, (call) => detail(kind, call));
  }

  route(['PATCH', 'PUT'], '/patches/:id', { scope: 'state' }, async (call) => {
    const patch = await requireEntry(db, 'patch', call);
    const { state, archived, delegate, related, ...fields } = readBody(call.request.body, PATCH_FIELDS);
    const change = {
      state,
      archived,
      commitRef: fields.commit_ref,
      pullUrl: fields.pull_url,
      delegate: typeof delegate === 'number' ? await requireDelegate(db, delegate) : delegate,
      related: related && call.root.version >= 1.2 ? await requirePatches(db, related) : undefined,
    };
    await updatePatch(store, patch, change, call.request.actor).catch((error: unknown) => {
      // The other fields have been checked by now, but a delegate also needs a valid token.
      throw error instanceof BadInput ? fieldError('delegate', error.message) : error;
    });
    return detail('patch', call);
  });
}
