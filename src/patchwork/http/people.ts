// People, who send mail, and users, who hold tokens. Both need a token, since they list addresses.
import { findSenderById, findNumbered } from '../model/ids.ts';
import { orderFieldsOf } from '../model/read.ts';
import { updateUser } from '../model/users.ts';
import type { Context } from '../../http/context.ts';
import { boolean, id, readBody, readBodyWithPlainErrors, text } from './body.ts';
import { loadEmbedder, MAX_LENGTH } from './embedded.ts';
import { found, requireId, type AddRoute, type Call } from './route.ts';
import { answerPage, orderOf, pageOf, wordsOf } from './paging.ts';
import { toPeople } from './reads.ts';

const USER_FIELDS = { first_name: text(MAX_LENGTH.firstName), last_name: text(MAX_LENGTH.lastName) };
const readSettings = (value: unknown) =>
  readBody(value, { send_email: boolean, items_per_page: id, show_ids: boolean });
/** They are stored for clients that keep them here, and change nothing. */
const DEFAULT_SETTINGS = { send_email: false, items_per_page: 100, show_ids: false };

export function peopleRoutes(route: AddRoute, { store, reads }: Context): void {
  const db = store.read;
  const userOf = async ({ params }: Call) => found(await findNumbered(db, 'user', requireId(params.id))).key;
  const senderOf = async ({ params }: Call) => found(await findSenderById(db, requireId(params.id)));

  route('GET', '/people', { needsToken: true }, (call) => {
    const { root, query, reply } = call;
    const [filter, order] = [{ words: wordsOf(query) }, orderOf(query, orderFieldsOf('person'))];
    return answerPage(call, (paging) =>
      reads('patchworkPeople', { root, listing: { filter, order, ...paging } }, reply),
    );
  });
  route(
    'GET',
    '/people/:id',
    { needsToken: true },
    async (call) => (await toPeople(db, call.root, [await senderOf(call)]))[0],
  );

  route('GET', '/users', { needsToken: true }, async (call) => {
    const embed = await loadEmbedder(db, call.root);
    const users = [...embed.directory.users.keys()].flatMap((name) => embed.user(name) ?? []);
    return answerPage(call, (paging) =>
      pageOf(
        users,
        { query: call.query, paging },
        {
          // A search must not find everyone by the domain of the address that stands in for a missing one.
          searched: ({ username, first_name, last_name }) => [
            username,
            first_name,
            last_name,
            embed.directory.users.get(username)?.email ?? '',
          ],
          orders: {
            id: (user) => user.id,
            username: ({ username }) => username,
            email: ({ email }) => email,
          },
        },
      ),
    );
  });

  async function userDetail(call: Call) {
    const name = await userOf(call);
    const embed = await loadEmbedder(db, call.root);
    const settings = { ...DEFAULT_SETTINGS, ...embed.directory.users.get(name)?.settings };
    return { ...embed.user(name), ...(name === call.request.actor.name && embed.since(1.2, { settings })) };
  }
  route('GET', '/users/:id', { needsToken: true }, userDetail);
  route(['PATCH', 'PUT'], '/users/:id', { scope: 'state' }, async (call) => {
    const { body, actor } = call.request;
    const name = await userOf(call);
    const fields = call.root.version >= 1.2 ? { ...USER_FIELDS, settings: readSettings } : USER_FIELDS;
    await updateUser(store, name, readBodyWithPlainErrors(body, fields), actor);
    return userDetail(call);
  });
}
