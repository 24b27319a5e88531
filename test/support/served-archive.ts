import { createToken } from '../../src/archive/access/tokens.ts';
import { emptyArchive, openArchive } from './archive.ts';
import { servePatchworkApi } from './patchwork.ts';

/** An empty archive, served on loopback from this process. Close it when done. */
export async function openServedArchive(env = {}) {
  const archive = await openArchive();
  const { store } = archive;
  const { server } = await servePatchworkApi(store, env);
  const url = await server.listen({ host: '127.0.0.1', port: 0 });
  const call = (path, { token, body, method = body ? 'POST' : 'GET' }: any = {}) =>
    fetch(new URL(path, url), {
      method,
      redirect: 'manual',
      headers: {
        ...(token && { authorization: `Token ${token}` }),
        ...(body && { 'content-type': 'application/json' }),
      },
      body: body && JSON.stringify(body),
    });
  const json = async (path, options?): Promise<any> => (await call(path, options)).json();
  return {
    ...archive,
    url,
    call,
    json,
    token: async (name, scope: any = 'state', options = {}) =>
      (await createToken(store, name, ['read', scope], options)).token,
    /** A patch as Patchwork's API lists it. */
    patch: async (messageId, project = 'dev', token?) =>
      (await json(`/api/patches/?project=${project}&msgid=${encodeURIComponent(messageId)}`, { token }))[0],
    async close() {
      await server.close();
      await archive.close();
    },
  };
}

/** Serves one archive to all tests of a file. It is checked and emptied after each, which is quicker than a new server. */
export function useServedArchive() {
  const site: any = {};
  beforeAll(async () => void Object.assign(site, await openServedArchive()));
  afterEach(() => site.check().finally(() => emptyArchive(site.store)));
  afterAll(() => site.close());
  return site;
}

export const messageIdsIn = (mbox) => [...mbox.matchAll(/^Message-ID: <(.*)>$/gim)].map((match) => match[1]);
