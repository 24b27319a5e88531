import type { Plugin } from '../plugin.ts';

export const mcp: Plugin = {
  reads: () => import('./reads.ts'),
  routes: () => import('./routes.ts'),
  commands: () => import('./commands.ts'),
};
