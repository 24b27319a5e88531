import type { Plugin } from '../plugin.ts';
import { defineMigrationCommands } from './commands.ts';

export const patchwork: Plugin = {
  parser: () => import('./mail/summary.ts'),
  archive: () => import('./archive.ts'),
  reads: () => import('./http/reads.ts'),
  routes: () => import('./http/routes.ts'),
  defineCommands: defineMigrationCommands,
};
