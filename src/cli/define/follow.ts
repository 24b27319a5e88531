import type { Command } from 'commander';
import { BadInput } from '../../archive/errors.ts';
import { parsePeriod } from '../../query/dates.ts';
import { byOption, jsonOption, lazyAction, listOption } from '../../terminal/options.ts';

function parseSince(typed: string): number {
  const period = parsePeriod(typed, Date.now());
  if (!period)
    throw new BadInput(`--since: expected a date such as 2024-03-01 or 2.years.ago, got "${typed}"`);
  return period.start;
}

function defineWithdrawals(withdrawals: Command): void {
  const load = () => import('../withdrawals.ts');
  withdrawals
    .command('list')
    .description('show the copies that are withdrawn, held or kept')
    .addOption(listOption())
    .addOption(jsonOption())
    .action(lazyAction(load, 'list'));
  const decisions = [
    ['accept', 'let a mass withdrawal happen'],
    ['reject', 'keep the mail of a mass withdrawal'],
    ['undo', 'bring withdrawn mail back, and keep it'],
  ] as const;
  for (const [name, description] of decisions)
    withdrawals
      .command(name)
      .description(description)
      .argument('[message-id...]', 'only these mails; all by default')
      .addOption(listOption())
      .addOption(byOption())
      .action(lazyAction(load, name));
}

function defineOldLinks(links: Command): void {
  const load = () => import('../old-links.ts');
  links
    .command('import')
    .description("take the numbers of pipermail's pages from its folder")
    .argument('<folder>', 'the folder with the volumes, such as 2007-August.txt and 2007-August/date.html')
    .addOption(listOption().makeOptionMandatory())
    .option('--url <url>', "where the archive was; by default its name is the folder's")
    .action(lazyAction(load, 'importFolder'));
  links
    .command('list')
    .description("show how many of each volume's links work")
    .addOption(jsonOption())
    .action(lazyAction(load, 'list'));
}

export function defineFollowCommands(program: Command): void {
  defineOldLinks(program.command('old-links').description("keep pipermail's links working"));
  defineWithdrawals(
    program.command('withdrawals').description('decide on mail that its source has withdrawn'),
  );
  const load = () => import('../follow.ts');
  const follow = program
    .command('follow')
    .description('follow a public-inbox, pipermail or HyperKitty archive');
  follow
    .command('add')
    .description("take a list's whole history from a public archive, and then its new mail")
    .argument('<url>', "the archive's URL, or the path of a local public-inbox")
    .addOption(listOption().makeOptionMandatory())
    .option('--since <date>', 'leave out older history', parseSince)
    .addOption(jsonOption())
    .action(lazyAction(load, 'add'));
  follow
    .command('sync')
    .description('fetch new mail, and return when it is searchable')
    .argument('[follow]', 'its id or URL; all by default')
    .addOption(listOption())
    .addOption(jsonOption())
    .action(lazyAction(load, 'sync'));
  follow
    .command('list')
    .description('show what is followed')
    .addOption(jsonOption())
    .action(lazyAction(load, 'list'));
  follow
    .command('remove')
    .description('stop following an archive, and keep its mail')
    .argument('[follow]', 'its id or URL')
    .addOption(listOption())
    .action(lazyAction(load, 'remove'));
}
