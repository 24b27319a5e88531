import { findProject, updateProject } from '../model/projects.ts';
import { isMaintainer } from '../model/users.ts';
import type { Context } from '../../http/context.ts';
import { orNull, readBodyWithPlainErrors, text, url } from './body.ts';
import { loadEmbedder, MAX_LENGTH, type Embedder } from './embedded.ts';
import { found, type AddRoute, type Call } from './route.ts';
import { answerPage, pageOf } from './paging.ts';

const link = url(MAX_LENGTH.projectUrl);
const FIELDS = { web_url: link, scm_url: link, webscm_url: link };
const FIELDS_SINCE_1_2 = {
  ...FIELDS,
  list_archive_url: orNull(link),
  list_archive_url_format: orNull(link),
  commit_url_format: text(MAX_LENGTH.projectUrl),
};

function toProject(embed: Embedder, list: string) {
  const maintainers = [...embed.directory.users.values()].filter((user) => isMaintainer(user, list));
  return {
    ...embed.project(list),
    maintainers: maintainers.map(({ name }) => embed.user(name)),
    ...embed.since(1.1, { subject_match: '' }),
  };
}

export function projectRoutes(route: AddRoute, { store }: Context): void {
  const db = store.read;
  const listOf = async ({ params }: Call) => found(await findProject(db, params.id ?? ''));
  const detail = async (call: Call) => {
    const list = await listOf(call);
    return toProject(await loadEmbedder(db, call.root), list);
  };

  route('GET', '/projects', {}, async (call) => {
    const embed = await loadEmbedder(db, call.root);
    const projects = embed.directory.lists.map((list) => toProject(embed, list));
    return answerPage(call, (paging) =>
      pageOf(
        projects,
        { query: call.query, paging },
        {
          searched: (each) => [
            each.name,
            each.link_name,
            each.list_id,
            each.list_email,
            each.web_url,
            each.scm_url,
            each.webscm_url,
          ],
          orders: {
            id: ({ id }) => id,
            name: ({ name }) => name,
            link_name: ({ link_name }) => link_name,
            linkname: ({ link_name }) => link_name,
            list_id: ({ list_id }) => list_id,
            listid: ({ list_id }) => list_id,
          },
        },
      ),
    );
  });
  route('GET', '/projects/:id', {}, detail);
  route(['PATCH', 'PUT'], '/projects/:id', { scope: 'state' }, async (call) => {
    const { body, actor } = call.request;
    const list = await listOf(call);
    await updateProject(
      store,
      list,
      readBodyWithPlainErrors(body, call.root.version >= 1.2 ? FIELDS_SINCE_1_2 : FIELDS),
      actor,
    );
    return detail(call);
  });
}
