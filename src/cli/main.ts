#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { asError } from 'catch-unknown';
import { Command, CommanderError } from 'commander';
import { BadInput } from '../archive/errors.ts';
import { PLUGINS } from '../plugins.ts';
import { QueryError } from '../query/tree.ts';
import { SettingError } from '../settings/error.ts';
import { warn } from '../terminal/terminal.ts';
import { defineArchiveCommands } from './define/archive.ts';
import { defineDeliverCommand } from './define/deliver.ts';
import { defineFollowCommands } from './define/follow.ts';
import { defineGitCommands } from './define/git.ts';
import { defineIntegrationCommands } from './define/integration.ts';
import { defineListCommands } from './define/lists.ts';
import { defineModerationCommands } from './define/moderation.ts';
import { defineOperationCommands } from './define/operations.ts';
import { defineProjectCommands } from './define/projects.ts';

const EXIT_FAILED = 1;
const EXIT_WRONG_USAGE = 2;

// Node 20's --env-file keeps a BOM, or a line of spaces, in the next name. Unread, PATCHTRAIL_PRIVATE would publish the archive.
for (const [name, value] of Object.entries(process.env))
  if (name !== name.trim()) process.env[name.trim()] ??= value;

const manifest = readFileSync(new URL('../../../package.json', import.meta.url), 'utf8');
const { version, description } = JSON.parse(manifest) as { version: string; description: string };
const program = new Command('patchtrail')
  .description(description)
  .version(version)
  .exitOverride()
  .showHelpAfterError('(--help shows the usage)');
defineArchiveCommands(program);
defineDeliverCommand(program);
defineFollowCommands(program);
defineGitCommands(program);
defineListCommands(program);
defineProjectCommands(program);
defineIntegrationCommands(program);
defineModerationCommands(program);
defineOperationCommands(program);
for (const plugin of PLUGINS)
  (await plugin.commands()).defineCommands(program, {
    withExtractor: async (work) => (await import('./with-extractor.ts')).withExtractor(work),
    withExistingStore: async (work) => (await import('./with-store.ts')).withExistingStore(work),
  });

// A reader such as `head` may close the pipe early, which is not a failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') warn(`cannot write the output: ${error.message}`);
  process.exit(error.code === 'EPIPE' ? 0 : EXIT_FAILED);
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT_WRONG_USAGE;
  else {
    warn(asError(error).message);
    process.exitCode = [SettingError, QueryError, BadInput].some((kind) => error instanceof kind)
      ? EXIT_WRONG_USAGE
      : EXIT_FAILED;
  }
}
