import type { Command } from 'commander';
import { listName } from '../../settings/values.ts';
import { jsonOption, lazyAction } from '../../terminal/options.ts';

export function defineListCommands(program: Command): void {
  const load = () => import('../list.ts');
  const toName = (typed: string) => listName('name', typed);
  const list = program.command('list').description('what a list says of itself');
  list
    .command('set')
    .description('describe a list, or let it be cloned; what is not given stays as it is')
    .argument('<name>', 'the name of the mailing list', toName)
    .option('--description <text>', 'one line that says what it is for')
    .option('--no-description', 'unset the description')
    .option('--address <address>', 'the address that people post to')
    .option('--no-address', 'unset the address')
    .option('--subscribe <url>', 'where people subscribe, as an https or mailto URL')
    .option('--no-subscribe', 'unset that URL')
    .option('--clonable', 'let anyone mirror all its mail as a public-inbox, which takes disk')
    .option('--no-clonable', 'stop that, and free the disk')
    .option('--thank', 'answer a series that has landed with its commits, to its sender and the list')
    .option('--no-thank', 'stop that')
    .addOption(jsonOption())
    .action(lazyAction(load, 'set'));
  list
    .command('show')
    .description('show what one list, or each, says of itself')
    .argument('[name]', 'the name of the mailing list', toName)
    .addOption(jsonOption())
    .action(lazyAction(load, 'show'));
}
