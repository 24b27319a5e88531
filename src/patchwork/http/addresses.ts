// Patchwork's pages lead to ours. Its downloads are served where they are, since some clients follow no redirect.
import type { FastifyReply, FastifyRequest } from 'fastify';
import { requireBundle } from '../../archive/bundles/read.ts';
import { NotFound } from '../../archive/errors.ts';
import { findMailById } from '../model/ids.ts';
import { findProject } from '../model/projects.ts';
import { requireMail } from '../../archive/read/mail.ts';
import { readerOf } from '../../http/access.ts';
import { sendBundleMbox } from '../../http/bundle-download.ts';
import type { Context, Server } from '../../http/context.ts';
import { linksOf } from '../../http/links.ts';
import { isList } from '../../http/list-scope.ts';
import { originOf } from '../../http/origin.ts';
import { sendMailFile, sendSeriesFile } from './downloads.ts';
import { parametersOf, parseId } from './route.ts';
import { searchOfFilters } from './list-filters.ts';

type Params = Record<string, string | undefined>;
/** Gives the path of one of our pages, or sends a file. */
type Answer = (params: Params, reply: FastifyReply) => Promise<unknown>;

/** These follow a Message-ID in the address of one of our pages, so a list named `bundle` needs them. */
const MAIL_VIEWS = 'T|t|series|repair';
/** Older links leave the slashes in a Message-ID unescaped. */
const MESSAGE_ID_AND_FILE = /^(.*?)(?:\/(mbox|raw))?\/?$/s;

const PAGE_KINDS = ['project', 'patch', 'cover', 'series', 'comment'] as const;

async function isOwnMail(context: Context, { list = '', id = '' }: Params): Promise<boolean> {
  const isKnown = (error: unknown) => (error instanceof NotFound ? false : Promise.reject(error as Error));
  return (await isList(context, list)) && requireMail(context.store.read, id).then(() => true, isKnown);
}

function answersOf(context: Context) {
  const db = context.store.read;
  const noSuch = (what: string, id = '') => new NotFound(`the archive has no ${what} with the id ${id}`);
  const byId = async (kind: 'patch' | 'cover' | 'series', id = '') =>
    (await findMailById(db, kind, parseId(id) ?? 0)) ?? Promise.reject(noSuch(kind, id));
  const listOf = async (project = '') =>
    (await findProject(db, project.replaceAll('\0', ''))) ??
    Promise.reject(new NotFound(`the archive has no list named "${project}"`));
  const bundleOf = async ({ owner = '', name = '' }: Params, reply: FastifyReply) =>
    requireBundle(db, { owner, name }, await readerOf(reply, context));

  const mail =
    (kind: 'patch' | 'cover'): Answer =>
    async ({ id, file }, reply) => {
      const { row, list } = await byId(kind, id);
      return file ? sendMailFile(reply, context, { row, list }, file) : linksOf(list).mail(row.message_id);
    };
  const seriesPage = async (id = '') => {
    const { row, list } = await byId('series', id);
    return linksOf(list)[row.series === null ? 'mail' : 'series'](row.message_id);
  };

  return {
    patch: mail('patch'),
    cover: mail('cover'),
    series: async ({ id, file }, reply) =>
      file ? sendSeriesFile(reply, context, await byId('series', id)) : seriesPage(id),
    comment: async ({ id }) => {
      const comment = await findMailById(db, 'comment', parseId(id) ?? 0);
      if (!comment) throw noSuch('comment', id);
      return linksOf(comment.list).mail(comment.row.message_id);
    },
    project: async ({ id }) => linksOf(await listOf(id)).root,
    projectMail: async ({ id, '*': rest = '' }, reply) => {
      const [, messageId = '', file] = MESSAGE_ID_AND_FILE.exec(rest) ?? [];
      const [list, row] = [await listOf(id), await requireMail(db, messageId)];
      return file ? sendMailFile(reply, context, { row, list }, file) : linksOf(list).mail(row.message_id);
    },
    projectList: async ({ id }, { request }) => {
      const links = linksOf(await listOf(id));
      const filters = parametersOf(request);
      if (filters.series) return seriesPage(filters.series.at(-1));
      const q = await searchOfFilters(db, filters);
      return q ? links.search({ q }) : links.root;
    },
    projectBundles: async ({ id }) => linksOf(await listOf(id)).bundles,
    bundle: async (params, reply) => {
      const bundle = await bundleOf(params, reply);
      return params.file ? sendBundleMbox(reply, context, bundle) : linksOf(bundle.list).bundle(bundle.id);
    },
  } satisfies Record<string, Answer>;
}

export function addressRoutes(server: Server, context: Context): void {
  const answers = answersOf(context);
  async function send(answer: Answer, params: Params, reply: FastifyReply): Promise<FastifyReply> {
    const path = await answer(params, reply);
    return typeof path === 'string' ? reply.redirect(originOf(reply.request, context) + path) : reply;
  }
  const add = (url: string, answer: Answer, file?: string) =>
    server.get(url, ({ params }, reply) => send(answer, { ...(params as Params), file }, reply));

  add('/project/:id/patch/*', answers.projectMail);
  add('/project/:id/cover/*', answers.projectMail);
  add('/project/:id/bundles/', answers.projectBundles);
  add('/patch/:id/raw/', answers.patch, 'raw');
  add(`/bundle/:owner/:name(^(?!(?:${MAIL_VIEWS})$).+)/`, answers.bundle);
  for (const end of ['/', '']) {
    add(`/project/:id/list${end}`, answers.projectList);
    add(`/bundle/:owner/:name/mbox${end}`, answers.bundle, 'mbox');
    for (const kind of ['patch', 'cover', 'series'] as const)
      add(`/${kind}/:id/mbox${end}`, answers[kind], 'mbox');
  }

  /** `/patch/12/` has the form of a mail's page on a list named `patch`. If there is such a mail, it comes first. */
  function sharedAddress({
    routeOptions: { url = '' },
    params,
  }: FastifyRequest): [Answer, Params] | undefined {
    const { list, id } = params as Params;
    const view = /^\/:list\/:id(?:\/|$)([^/]*)\/?$/.exec(url)?.[1];
    if (view === undefined) return undefined;
    if (list === 'bundle' && view) return [answers.bundle, { owner: id, name: view }];
    if (list === 'patch' && view === 'raw') return [answers.patch, { id, file: view }];
    const kind = PAGE_KINDS.find((each) => each === list);
    return kind && !view ? [answers[kind], { id }] : undefined;
  }
  server.addHook('preHandler', async (request, reply) => {
    const address = sharedAddress(request);
    if (address && !(await isOwnMail(context, request.params as Params))) return send(...address, reply);
    return undefined;
  });
}
