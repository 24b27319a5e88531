import { readFileSync } from 'node:fs';
import type { Context, Server } from '../context.ts';
import { listRoutes } from './list-routes.ts';
import { mailRoutes } from './mail-routes.ts';

const STATIC_FILES = { 'style.css': 'text/css; charset=utf-8', 'icon.svg': 'image/svg+xml' };

export function pageRoutes(server: Server, context: Context): void {
  for (const [name, type] of Object.entries(STATIC_FILES)) {
    const content = readFileSync(new URL(`static/${name}`, import.meta.url));
    server.get(`/static/${name}`, { config: { rateLimit: false } }, (_, reply) =>
      reply.type(type).header('cache-control', 'max-age=600').send(content),
    );
  }
  listRoutes(server, context);
  mailRoutes(server, context);
}
