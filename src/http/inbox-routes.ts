// What public-inbox's clients read before they fetch a list's epochs, which ./git-routes.ts serves.
import { gzipSync } from 'node:zlib';
import type { FastifyReply } from 'fastify';
import {
  describeInbox,
  EpochsNotReady,
  inboxConfig,
  listClonable,
  listEpochNumbers,
  readManifest,
  requireClonable,
} from '../archive/epochs/serve.ts';
import type { ListRow } from '../store/read/lists.ts';
import { PLAIN_TEXT } from './downloads.ts';
import type { Context, Server } from './context.ts';
import { HttpError } from './errors.ts';
import { linksOf } from './links.ts';
import { byList } from './list-scope.ts';
import { archiveUrlOf } from './origin.ts';
import { clonePage } from './pages/list-profile.tsx';
import { sendPage } from './pages/send.ts';

const RETRY_SECONDS = 30;

/** Turns the error of epochs that are being written into its answer, and leaves any other as it is. */
export function askToRetry(error: Error, reply: FastifyReply): Error {
  if (!(error instanceof EpochsNotReady)) return error;
  reply.header('retry-after', RETRY_SECONDS);
  return new HttpError(503, error.message);
}

export function inboxRoutes(server: Server, context: Context): void {
  const { store, settings } = context;
  const options = { schema: { params: byList } };

  async function sendManifest(reply: FastifyReply, lists: ListRow[]) {
    const { manifest, written } = await readManifest(store, lists, (list) => linksOf(list).root).catch(
      (error: Error) => Promise.reject(askToRetry(error, reply)),
    );
    if (!reply.hasHeader('cache-control')) reply.header('cache-control', 'no-cache');
    return reply
      .type('application/gzip')
      .header('last-modified', new Date(written).toUTCString())
      .send(gzipSync(JSON.stringify(manifest)));
  }

  server.get('/manifest.js.gz', async (_, reply) => sendManifest(reply, await listClonable(store, settings)));
  server.get('/:list/manifest.js.gz', options, async ({ params }, reply) =>
    sendManifest(reply, [await requireClonable(store, params.list, settings)]),
  );
  server.get('/:list/description', options, async ({ params }, reply) =>
    reply.type(PLAIN_TEXT).send(`${describeInbox(await requireClonable(store, params.list, settings))}\n`),
  );
  server.get('/:list/_/text/config/raw', options, async (request, reply) => {
    const list = await requireClonable(store, request.params.list, settings);
    const { root } = linksOf(list.name, archiveUrlOf(request, context));
    return reply.type(PLAIN_TEXT).send(inboxConfig(list, root));
  });
  server.get('/:list/_/clone', options, async (request, reply) => {
    const { name } = await requireClonable(store, request.params.list, settings);
    const { root } = linksOf(name, archiveUrlOf(request, context));
    return sendPage(reply, clonePage(linksOf(name), root, await listEpochNumbers(store, name)));
  });
}
