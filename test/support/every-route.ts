import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { servePatchworkApi } from './patchwork.ts';

let routes;

/** Every GET route, including those that plug-ins and libraries add. */
export async function listGetRoutes(store) {
  if (routes) return routes;
  const found = [];
  const record = ({ fastify }: any) =>
    fastify.addHook(
      'onRoute',
      ({ method, url }) => void found.push(...([method].flat().includes('GET') ? [url] : [])),
    );
  subscribe('fastify.initialization', record);
  const { server } = await servePatchworkApi(store);
  unsubscribe('fastify.initialization', record);
  await server.close();
  expect(found.length).toBeGreaterThan(100);
  return (routes = found);
}

/**
 * A route's paths for all the values of its parameters. An `:id` takes those in `idOf` for the word before it, or else
 * a Message-ID, and a `*` takes the one in `rests`.
 */
export function pathsOf(route, { values, idOf, rests }) {
  let paths = [route.replace(/\(\^.*\)/, '').replace(/(\w+)\/\*$/, (_, name) => `${name}/${rests[name]}`)];
  for (const [parameter, before, name] of paths[0].matchAll(/(?<=(\w*)\/):(\w+)/g)) {
    const kind = Object.keys(idOf).find((each) => before.startsWith(each));
    const choices = name === 'id' ? (idOf[kind] ?? values.messageId) : values[name];
    if (!choices) throw new Error(`no value is given for ${parameter} in ${route}`);
    paths = paths.flatMap((path) => choices.map((choice) => path.replace(parameter, choice)));
  }
  return paths;
}
