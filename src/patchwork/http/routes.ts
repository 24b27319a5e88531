// Patchwork's REST API, versions 1.0 to 1.3.
import type { Context, Server } from '../../http/context.ts';
import { addRoutes } from '../../http/server.ts';
import { addProjects } from '../model/projects.ts';
import { addressRoutes } from './addresses.ts';
import { acceptForms } from './body.ts';
import { bundleRoutes } from './bundles.ts';
import { checkRoutes } from './checks.ts';
import { commentRoutes } from './comments.ts';
import { sendPatchworkError } from './errors.ts';
import { eventRoutes } from './events.ts';
import { patchRoutes } from './patches.ts';
import { peopleRoutes } from './people.ts';
import { projectRoutes } from './projects.ts';
import { routeAdder } from './route.ts';

const COLLECTIONS = ['projects', 'users', 'people', 'patches', 'covers', 'series', 'events', 'bundles'];

async function patchworkRoutes(server: Server, context: Context): Promise<void> {
  await addProjects(
    context.store,
    context.settings.mailboxes.flatMap(({ lists }) => lists.map(({ name }) => name)),
  );
  await server.register(async (api: Server) => {
    api.setErrorHandler(sendPatchworkError);
    await acceptForms(api);
    const route = routeAdder(api, context);
    route('GET', '', {}, ({ root }) =>
      Object.fromEntries(COLLECTIONS.map((name) => [name, `${root.api}/${name}/`])),
    );
    for (const add of [
      projectRoutes,
      peopleRoutes,
      patchRoutes,
      commentRoutes,
      checkRoutes,
      eventRoutes,
      bundleRoutes,
    ])
      add(route, context);
  });
  addressRoutes(server, context);
}

addRoutes(patchworkRoutes);
