import type { Context, Server } from '../context.ts';
import { byListAndId, findMailInList } from '../list-scope.ts';
import { originOf } from '../origin.ts';
import { sendPage } from './send.ts';

/** public-inbox has a flat and a nested view of a thread, and links to both are common. */
const VIEWS = {
  '': 'mailPage',
  'T/': 'threadPage',
  't/': 'threadPage',
  'series/': 'seriesPage',
  'repair/': 'repairPage',
} as const;

export function mailRoutes(server: Server, context: Context): void {
  for (const [view, page] of Object.entries(VIEWS)) {
    server.get(`/:list/:id/${view}`, { schema: { params: byListAndId } }, async (request, reply) => {
      const { links, row } = await findMailInList(context, request.params);
      return sendPage(
        reply,
        await context.reads(page, { list: links.list, origin: originOf(request, context), row }, reply),
      );
    });
  }
}
