import type { Command } from 'commander';
import { byOption, jsonOption, lazyAction, listOption } from '../../terminal/options.ts';

const collect = (value: string, earlier: string[] = []) => [...earlier, value];

export function defineProjectCommands(program: Command): void {
  const load = () => import('../project.ts');
  const project = program.command('project').description('the projects that share a list');
  project
    .command('add')
    .description('declare a project, or change its prefixes and paths')
    .argument('<name>')
    .addOption(listOption().makeOptionMandatory())
    .option('--prefix <tag>', 'a subject tag that its series have; can be repeated', collect)
    .option('--path <path>', 'a folder or pattern that its series change; can be repeated', collect)
    .addOption(jsonOption())
    .action(lazyAction(load, 'add'));
  project
    .command('list')
    .description('show the projects, declared or worked out')
    .addOption(listOption())
    .addOption(jsonOption())
    .action(lazyAction(load, 'list'));
  project
    .command('remove')
    .description('take back the declaration of a project')
    .argument('<name>')
    .addOption(listOption())
    .action(lazyAction(load, 'remove'));
  project
    .command('move')
    .description('move a series to another project')
    .argument('<message-id>', 'any mail of the series')
    .argument('<name>', 'a project of its list, or "auto"')
    .addOption(byOption())
    .addOption(jsonOption())
    .action(lazyAction(load, 'move'));
}
