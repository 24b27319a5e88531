import { Option, type Command } from 'commander';
import { ROLES } from '../../../workers/roles.ts';
import { oneOf, wholeNumber } from '../../settings/values.ts';
import { jsonOption, lazyAction, listOption } from './options.ts';

export function defineArchiveCommands(program: Command): void {
  program
    .command('run')
    .description('follow the mailboxes, index their mail and serve the archive')
    .option(
      '--role <role>',
      `run only this role; repeat it for several (${ROLES.join(', ')})`,
      (typed, roles?: string[]) => [...(roles ?? []), oneOf('--role', typed, ROLES)],
    )
    .option('--example-if-empty', 'with no mailbox and no archive, serve an example list')
    .action(lazyAction(() => import('../run.ts')));

  program
    .command('import')
    .description('store and index mbox files, Maildirs, .eml files, public-inbox epochs and saved pages')
    .argument('<path...>', 'files or folders; - is standard input')
    .addOption(listOption().makeOptionMandatory())
    .option('--notify', 'write events for this mail, and tell the webhooks')
    .addOption(jsonOption())
    .action(lazyAction(() => import('../import.ts')));

  program
    .command('parse')
    .description('print one JSON record for each mail, without an archive')
    .argument('<path...>', 'files or folders; - is standard input')
    .action(lazyAction(() => import('../parse.ts')));

  program
    .command('search')
    .description('search the archive')
    .argument('<query...>', 'such as: removed:redir_tbl_size file:opensm/ (put -- before a -term)')
    .addOption(jsonOption())
    .option('--limit <n>', 'the most mails to print', (typed) => wholeNumber('--limit', typed, 1, 1e9), 50)
    .addOption(new Option('--sort <order>', 'the order').choices(['date', 'relevance']).default('date'))
    .showHelpAfterError('(quote the whole query, and put -- before one that starts with a minus sign)')
    .action(lazyAction(() => import('../search.ts')));

  const forms = ['json', 'raw', 'diff', 'am'];
  const form = (name: string, description: string) =>
    new Option(`--${name}`, description).conflicts(forms.filter((other) => other !== name));
  program
    .command('show')
    .description('print one mail, or the mails that a commit came from')
    .argument('<id>', 'a Message-ID, or a commit id')
    .addOption(form('json', 'its record'))
    .addOption(form('raw', 'the bytes that were received'))
    .addOption(form('diff', 'its diff'))
    .addOption(form('am', 'its whole series, with reviews, for git am'))
    .action(lazyAction(() => import('../show.ts')));

  program
    .command('export')
    .description('print the archive, oldest mail first')
    .addOption(listOption())
    .option('--query <query>', 'only mail that matches')
    .addOption(new Option('--format <format>', 'the format').choices(['jsonl', 'mbox']).makeOptionMandatory())
    .option('--all-copies', 'for mbox: every stored copy of each Message-ID, and mail that was set aside')
    .action(lazyAction(() => import('../export.ts')));
}
