import Type from 'typebox';
import { moveSeries } from '../../archive/tracking/projects.ts';
import type { Context, Server } from '../context.ts';
import { byList, resolveListScope } from '../list-scope.ts';
import { byMessageId, okResponse, strictObject } from './route-schemas.ts';
import { count, flag, lastAction, nullable, nullableText, text } from './schemas.ts';

const Project = Type.Object({
  list: text,
  name: text,
  declared: flag,
  prefixes: Type.Array(text),
  paths: Type.Array(text),
  repositories: Type.Array(count),
  series: count,
  open: count,
});

export function projectRoutes(api: Server, context: Context): void {
  const tags = ['triage'];
  api.get(
    '/lists/:list/projects',
    {
      schema: {
        tags,
        params: byList,
        operationId: 'listProjects',
        summary: 'List the projects that share a list',
        response: okResponse(Type.Object({ items: Type.Array(Project) })),
      },
    },
    async ({ params }, reply) => ({
      items: await context.reads(
        'projects',
        { list: (await resolveListScope(context, params.list)).filter },
        reply,
      ),
    }),
  );

  api.put(
    '/series/:messageId/project',
    {
      config: { scope: 'state' },
      schema: {
        tags,
        params: byMessageId,
        operationId: 'moveSeries',
        summary: 'Move a series to another project',
        body: strictObject({
          project: Type.String({ description: 'A project of its list, or `auto`' }),
          lastAction,
        }),
        response: okResponse(Type.Object({ project: nullableText, action: nullable(count) })),
      },
    },
    ({ params, body, actor }) =>
      moveSeries(context.store, params.messageId, body.project, actor, body).finally(() =>
        context.dispatcher.wake(),
      ),
  );
}
