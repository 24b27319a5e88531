import type { Plugin } from '../plugin.ts';

export const patchwork: Plugin = {
  parser: () => import('./mail/summary.ts'),
  archive: () => import('./archive.ts'),
  reads: () => import('./http/reads.ts'),
  routes: () => import('./http/routes.ts'),
  commands: () => import('./commands.ts'),
};
