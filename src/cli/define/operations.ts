import { Option, type Command } from 'commander';
import { jsonOption, lazyAction, integerParser } from '../../terminal/options.ts';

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

  program
    .command('retry')
    .description('try again to read the mail that was set aside')
    .action(lazyAction(() => import('../retry.ts')));
  program
    .command('reindex')
    .description('rebuild everything that is derived from the mail, or continue an interrupted reindex')
    .action(lazyAction(() => import('../reindex.ts')));
  program
    .command('copies')
    .description('list the mails that have one Message-ID, or choose the one that is shown')
    .argument('<message-id>')
    .option('--choose <n>', 'show this copy from now on', integerParser('--choose', 1))
    .addOption(
      new Option('--raw <n>', 'print this copy exactly as it was received')
        .argParser(integerParser('--raw', 1))
        .conflicts(['choose', 'json']),
    )
    .addOption(jsonOption())
    .action(lazyAction(() => import('../copies.ts')));
  program
    .command('backup')
    .description('write a snapshot of the archive to a SQLite file; the daemon may keep running')
    .argument('<path>', 'a new file such as backup.sqlite, or a folder that PATCHTRAIL_DATA can then name')
    .action(lazyAction(() => import('../backup.ts')));
  program
    .command('restore')
    .description(
      'copy a SQLite archive or a backup into the empty archive of DATABASE_URL or PATCHTRAIL_DATA',
    )
    .argument('<path>', 'the file, or its folder')
    .action(lazyAction(() => import('../restore.ts')));
}
