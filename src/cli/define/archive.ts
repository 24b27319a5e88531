import { Option, type Command } from 'commander';
import { ROLES } from '../../../workers/roles.ts';
import { ORDERS } from '../../query/tree.ts';
import { oneOf, wholeNumber } from '../../settings/values.ts';
import type { ImportFlags } from '../import.ts';
import { checkAllOption, jsonOption, lazyAction, listOption } from '../../terminal/options.ts';

const DEFAULT_SEARCH_LIMIT = 50;
const MAX_SEARCH_LIMIT = 1e9;

export function defineArchiveCommands(program: Command): void {
  program
    .command('run')
    .description('follow the mailboxes, index their mail and serve the archive')
    .option(
      '--role <role>',
      `run only this role; repeat it for several (${ROLES.join(', ')})`,
      (typed, roles?: string[]) => [...(roles ?? []), oneOf('--role', typed, ROLES)],
    )
    .option('--example-if-empty', 'serve an example list if there is no mailbox and no archive')
    .action(lazyAction(() => import('../run.ts')));

  program
    .command('import')
    .description('store and index mbox files, Maildirs, .eml files, public-inbox epochs and saved pages')
    .argument('<path...>', 'files or folders; - is standard input')
    .addOption(listOption().makeOptionMandatory())
    .option('--notify', 'log events for this mail, so that webhooks receive them')
    .addOption(jsonOption())
    // The parsers start first, and load their code while this process loads the command's.
    .action(async (paths: string[], options: ImportFlags) => {
      const { withParsers } = await import('../with-extractor.ts');
      await withParsers(async (extract) => (await import('../import.ts')).default(extract, paths, options));
    });

  program
    .command('parse')
    .description('print one JSON record for each mail, without an archive')
    .argument('<path...>', 'files or folders; - is standard input')
    .action(lazyAction(() => import('../parse.ts')));

  program
    .command('search')
    .description('search the archive')
    .argument('[query...]', 'such as: removed:redir_tbl_size file:opensm/ (put -- before a -term)')
    .addOption(
      new Option('--discussions', 'rank discussions by these words, or list the latest').conflicts('sort'),
    )
    .addOption(jsonOption())
    .option(
      '--limit <n>',
      'print at most this many results',
      (typed) => wholeNumber('--limit', typed, 1, MAX_SEARCH_LIMIT),
      DEFAULT_SEARCH_LIMIT,
    )
    .addOption(new Option('--sort <order>', 'the order of the results').choices(ORDERS).default('date'))
    .showHelpAfterError('(quote the whole query, and put -- before one that starts with a minus sign)')
    .action(lazyAction(() => import('../search.ts')));

  program
    .command('queue')
    .description('show the open series and whom each waits on, newest first')
    .argument('[query...]', 'such as: waiting:maintainer active:6.months.ago..')
    .addOption(listOption())
    .option('--project <name>', "show only one project's queue")
    .option('--path <path>', 'show only what changes this file or folder')
    .option('--function <name>', 'show only what changes or calls this function')
    .option('--limit <n>', 'print at most this many series (default: 50, or all with --json)', (typed) =>
      wholeNumber('--limit', typed, 1, MAX_SEARCH_LIMIT),
    )
    .addOption(new Option('--silent', 'show the series that have fallen silent instead').conflicts('json'))
    .addOption(
      new Option('--finished', 'show the open series that a reply says are finished instead').conflicts([
        'json',
        'silent',
      ]),
    )
    .addOption(checkAllOption())
    .addOption(jsonOption())
    .action(lazyAction(() => import('../queue.ts')));

  const outputs = ['json', 'raw', 'diff', 'am'];
  const outputOption = (name: string, description: string) =>
    new Option(`--${name}`, description).conflicts(outputs.filter((other) => other !== name));
  const textOption = (name: string, description: string) =>
    new Option(`--${name}`, description)
      .implies({ thread: true })
      .conflicts(outputs.filter((other) => other !== 'json'));
  const mboxOption = (name: string, description: string) =>
    new Option(`--${name}`, `with --am, ${description}`)
      .implies({ am: true })
      .conflicts(outputs.filter((other) => other !== 'am'));
  program
    .command('show')
    .description('print one mail, or the mails that a commit came from')
    .argument('<id>', 'a Message-ID, a commit id, or PATH:LINE')
    .addOption(outputOption('json', 'print its record as JSON'))
    .addOption(outputOption('raw', 'print the mail exactly as it was received'))
    .addOption(outputOption('diff', 'print its diff'))
    .addOption(outputOption('am', 'print its whole series with review trailers, for git am'))
    .addOption(textOption('thread', 'print its thread as compact text'))
    .addOption(textOption('revisions', "with --thread, add the threads of its series' other revisions"))
    .addOption(textOption('diffs', 'with --thread, keep the diffs'))
    .addOption(mboxOption('all-tags', "include review trailers that replies gave in others' names"))
    .addOption(mboxOption('dependencies', 'put in front the patches that it needs and that have not landed'))
    .addOption(mboxOption('remaining', 'leave out the patches that have landed or were closed'))
    .addOption(mboxOption('link', 'give each patch a Link trailer to its mail'))
    .action(lazyAction(() => import('../show.ts')));

  program
    .command('export')
    .description('print the archive, oldest mail first')
    .addOption(listOption())
    .option('--query <query>', 'export only the mail that matches')
    .addOption(
      new Option('--format <format>', 'the output format').choices(['jsonl', 'mbox']).makeOptionMandatory(),
    )
    .option('--all-copies', 'with mbox, include every copy of each Message-ID, and mail that was set aside')
    .action(lazyAction(() => import('../export.ts')));
}
