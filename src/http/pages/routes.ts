import { readdirSync, readFileSync } from 'node:fs';
import type { Context, Server } from '../context.ts';
import { unsubscribeRoutes } from './contributors/link-routes.ts';
import { listRoutes } from './list-routes.ts';
import { mailRoutes } from './mail-routes.ts';
import { formRoutes } from './triage/routes.ts';

const STATIC_FILES = {
  'style.css': 'text/css; charset=utf-8',
  'icon.svg': 'image/svg+xml',
  'triage.js': 'text/javascript; charset=utf-8',
};
const STATIC_FOLDER = new URL('static/', import.meta.url);

/** The other style sheets in the folder are served as part of style.css, so that a page needs one request. */
function readStatic(name: string): Buffer {
  const isPart = (other: string) => name === 'style.css' && other !== name && other.endsWith('.css');
  const names = [name, ...readdirSync(STATIC_FOLDER).filter(isPart).sort()];
  return Buffer.concat(names.map((each) => readFileSync(new URL(each, STATIC_FOLDER))));
}

export function pageRoutes(server: Server, context: Context): void {
  for (const [name, type] of Object.entries(STATIC_FILES)) {
    const content = readStatic(name);
    // These hold nothing of the archive, and the page to sign in to a private one needs them.
    server.get(`/static/${name}`, { config: { rateLimit: false, scope: 'none' } }, (_, reply) =>
      reply.type(type).header('cache-control', 'public, max-age=600').send(content),
    );
  }
  void server.register(async (scope: Server) => formRoutes(scope, context));
  void server.register(async (scope: Server) => unsubscribeRoutes(scope, context));
  listRoutes(server, context);
  mailRoutes(server, context);
}
