import type { Command } from 'commander';
import { jsonOption, lazyAction, integerParser } from './options.ts';

export function defineOperationCommands(program: Command): void {
  program
    .command('status')
    .description('show the mailboxes, backlog, mail set aside, repositories and webhooks')
    .addOption(jsonOption())
    .action(lazyAction(() => import('../status.ts')));

  program
    .command('rescan')
    .description("read mailboxes again from their first mail, as after correcting a list's settings")
    .argument('[mailbox]', 'its name as status shows it; all by default')
    .action(lazyAction(() => import('../rescan.ts')));

  const load = () => import('../maintain.ts');
  program
    .command('retry')
    .description('read the mail that was set aside again')
    .action(lazyAction(load, 'retry'));
  program
    .command('reindex')
    .description('rebuild all that is derived from the mail; goes on where an earlier one stopped')
    .action(lazyAction(load, 'reindex'));
  program
    .command('remove')
    .description('erase mail for good, and keep it from coming back')
    .argument('[message-id...]')
    .option(
      '--set-aside <n>',
      'a mail that was set aside, by its number in status',
      (typed, all?: number[]) => [...(all ?? []), integerParser('--set-aside', 1)(typed)],
    )
    .option('--quick', 'do not rewrite the SQLite file, whose free space then keeps traces')
    .action(lazyAction(load, 'remove'));
  program
    .command('backup')
    .description('write one moment of the archive as a SQLite file, also while the daemon runs')
    .argument('<path>', 'a new file such as backup.sqlite, or a folder that PATCHTRAIL_DATA can then name')
    .action(lazyAction(load, 'backup'));
  program
    .command('restore')
    .alias('copy')
    .description(
      'copy a SQLite archive or a backup into the empty archive of DATABASE_URL or PATCHTRAIL_DATA',
    )
    .argument('<path>', 'the file, or its folder')
    .action(lazyAction(load, 'restore'));
}
