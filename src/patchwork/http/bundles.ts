import { findBundles, requireBundle, type BundleRow } from '../../archive/bundles/read.ts';
import { BadBundle, createBundle, deleteBundle, updateBundle } from '../../archive/bundles/write.ts';
import { findProject } from '../model/projects.ts';
import { findProjectMail } from '../model/read.ts';
import { findUser, listUsers } from '../model/users.ts';
import type { Database } from '../../store/schema.ts';
import { readerOf } from '../../http/access.ts';
import type { Context } from '../../http/context.ts';
import { boolean, listOf, readBody, reference, text } from './body.ts';
import { fieldError } from './errors.ts';
import { requireId, type AddRoute, type Call } from './route.ts';
import { resolve } from './filters.ts';
import { answerPage, pageOf } from './paging.ts';

/** The use case has the real limit of a name. */
const FIELDS = { name: text(Infinity), public: boolean, patches: listOf(reference) };
const WRITING = { scope: 'state', since: 1.2 } as const;

/** Turns ids into Message-IDs. Each id is of one project, which must be the same for all. */
async function findPatches(db: Database, ids: number[], ownList?: string) {
  if (ids.length === 0) throw fieldError('patches', 'a bundle cannot be empty');
  let list = ownList;
  const patches: string[] = [];
  for (const each of new Set(ids)) {
    const projectMail = await findProjectMail(db, 'patch', each);
    if (!projectMail) throw fieldError('patches', `there is no patch ${each}`);
    list ??= projectMail.list;
    if (projectMail.list !== list)
      throw fieldError('patches', `expected patches of ${list}, but ${each} is of ${projectMail.list}`);
    patches.push(projectMail.row.message_id);
  }
  return { list, patches };
}

function asFieldError(error: unknown): never {
  throw error instanceof BadBundle ? fieldError(error.field, error.message) : error;
}

async function findMatching(db: Database, { query }: Call, reader: string | undefined): Promise<BundleRow[]> {
  const lists = await resolve(query, 'project', (typed) => findProject(db, typed));
  const owners = await resolve(query, 'owner', (typed) => findUser(db, typed));
  const typed = query.public?.at(-1) ?? '';
  const hidden = /^(?:true|1)$/i.test(typed) ? 0 : /^(?:false|0)$/i.test(typed) ? 1 : undefined;
  return (await findBundles(db, { reader })).filter(
    ({ list, owner, is_public }) =>
      (lists?.includes(list) ?? true) && (owners?.includes(owner) ?? true) && is_public !== hidden,
  );
}

export function bundleRoutes(route: AddRoute, context: Context): void {
  const { store, reads } = context;
  const db = store.read;
  const show = ({ root, reply }: Call, bundles: BundleRow[]) =>
    reads('patchworkBundles', { root, bundles }, reply);
  const showOne = async (call: Call, bundle: BundleRow) => (await show(call, [bundle]))[0];
  const find = async ({ params, reply }: Call) =>
    requireBundle(db, { id: requireId(params.id) }, await readerOf(reply, context));

  route('GET', '/bundles', {}, async (call) => {
    const bundles = await findMatching(db, call, await readerOf(call.reply, context));
    const userIds = new Map((await listUsers(db)).map((user) => [user.name, user.id]));
    const page = await answerPage(call, (paging) =>
      pageOf(
        bundles,
        { query: call.query, paging },
        {
          searched: ({ name }) => [name],
          orders: {
            id: (row) => row.id,
            name: ({ name }) => name,
            owner: ({ owner }) => userIds.get(owner) ?? 0,
          },
        },
      ),
    );
    return show(call, page);
  });

  route('GET', '/bundles/:id', {}, async (call) => showOne(call, await find(call)));

  route('POST', '/bundles', WRITING, async (call) => {
    const { body, actor } = call.request;
    const { name = '', patches = [], ...rest } = readBody(body, FIELDS, ['name', 'patches']);
    const fields = { ...rest, name, ...(await findPatches(db, patches)) };
    const bundle = await createBundle(store, fields, actor).catch(asFieldError);
    call.reply.code(201);
    return showOne(call, bundle);
  });

  route(['PUT', 'PATCH'], '/bundles/:id', WRITING, async (call) => {
    const { body, actor, method } = call.request;
    const bundle = await find(call);
    const { patches, ...rest } = readBody(body, FIELDS, method === 'PUT' ? ['name'] : []);
    const change = { ...rest, patches: patches && (await findPatches(db, patches, bundle.list)).patches };
    return showOne(call, await updateBundle(store, bundle.id, change, actor).catch(asFieldError));
  });

  route('DELETE', '/bundles/:id', WRITING, async ({ params, request, reply }) => {
    await deleteBundle(store, requireId(params.id), request.actor);
    return reply.code(204).send();
  });
}
