import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { useProject } from './landing.ts';
import { servePatchworkApi } from './patchwork.ts';
import { createRepository } from './repository.ts';

/** A project that each test serves on loopback, and an empty repository to fetch into. */
export function useServedProject() {
  const project = useProject();
  const servers = [];
  afterEach(() => Promise.all(servers.splice(0).map((server) => server.close())));
  beforeEach(async () => {
    const client = createRepository(join(project.folder, 'client'));
    Object.assign(project, {
      client,
      async serve(env = {}) {
        const { server } = await servePatchworkApi(project.store, env);
        servers.push(server);
        project.url = await server.listen({ host: '127.0.0.1', port: 0 });
        project.gitUrl = `${project.url}/dev/_/series.git`;
      },
      get: (path, init?) => fetch(project.url + path, init),
      text: async (path) => (await project.get(path)).text(),
      series: async (id) =>
        (await project.get(`/api/v1/series/${encodeURIComponent(`${id}@example.org`)}`)).json(),
      /** The server runs in this process, so git must not block it. */
      async git(...args) {
        const env = { ...client.env, GIT_TERMINAL_PROMPT: '0' };
        return (await promisify(execFile)('git', args, { cwd: client.folder, env })).stdout.trim();
      },
    });
    await project.serve();
  });
  return project;
}
