import type { Command } from 'commander';
import type { ArchiveOpeners } from '../plugin.ts';
import { integerParser, jsonOption, listOption } from '../terminal/options.ts';
import type { MigrationFlags } from './migrate/command.ts';

const MAX_PAUSE_MS = 60_000;

export function defineCommands(program: Command, { withExtractor }: ArchiveOpeners): void {
  program
    .command('migrate-patchwork')
    .description('take over a project from a running Patchwork, with its mail, states, checks and ids')
    .argument('<url>', "the address of Patchwork's API, such as https://patchwork.example.org/api/")
    .requiredOption('--project <name>', "the project's link name or id in Patchwork")
    .addOption(listOption().makeOptionMandatory())
    .option(
      '--map-state <theirs=ours>',
      'what a state of that Patchwork becomes, as in queued=awaiting-upstream; may be repeated',
      (pair: string, earlier: string[] | undefined) => [...(earlier ?? []), pair],
    )
    .option(
      '--pause <milliseconds>',
      'wait this long before each request',
      integerParser('--pause', 0, MAX_PAUSE_MS),
    )
    .addOption(jsonOption())
    .addHelpText('after', '\nIf that Patchwork needs a token, put it in PATCHWORK_TOKEN.')
    .action(async (url: string, options: MigrationFlags) =>
      (await import('./migrate/command.ts')).default(withExtractor, url, options),
    );
}
