import { findComment } from '../model/read.ts';
import { setAddressed } from '../model/update.ts';
import type { Context } from '../../http/context.ts';
import { boolean, orNull, readBody } from './body.ts';
import { found, requireId, type AddRoute, type Call } from './route.ts';
import { answerPage } from './paging.ts';
import { PATHS, requireEntry } from './patches.ts';

export function commentRoutes(route: AddRoute, { store, reads }: Context): void {
  for (const kind of ['patch', 'cover'] as const) {
    const path = `${PATHS[kind]}/:id/comments`;
    const find = async (call: Call) => {
      const parent = await requireEntry(store.read, kind, call);
      return {
        root: call.root,
        parent,
        comment: found(await findComment(store.read, parent, requireId(call.params.comment))),
      };
    };

    route('GET', path, {}, async (call) => {
      const { root, query, reply } = call;
      const parent = await requireEntry(store.read, kind, call);
      return answerPage(call, (paging) => reads('patchworkComments', { root, parent, query, paging }, reply));
    });
    route('GET', `${path}/:comment`, { since: 1.3 }, async (call) =>
      reads.json('patchworkComment', await find(call), call.reply),
    );
    route('PATCH', `${path}/:comment`, { since: 1.3, scope: 'state' }, async (call) => {
      const located = await find(call);
      const { addressed } = readBody(call.request.body, { addressed: orNull(boolean) });
      await setAddressed(store, located.comment, addressed, call.request.actor);
      return reads.json('patchworkComment', located, call.reply);
    });
  }
}
