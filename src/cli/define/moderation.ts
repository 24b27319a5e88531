import { Argument, Option, type Command } from 'commander';
import { WITHHELD_STATUSES } from '../../store/moderation/schema.ts';
import {
  byOption,
  integerParser,
  jsonOption,
  lazyAction,
  listOption,
  noteOption,
} from '../../terminal/options.ts';

const load = () => import('../moderate.ts');
const dryRunOption = () => new Option('--dry-run', 'print the mails, and change nothing');
const limitOption = () =>
  new Option('--limit <n>', 'how many to show, latest first')
    .argParser(integerParser('--limit', 1))
    .default(100);
const withHistory = (command: Command) => command.addOption(noteOption()).addOption(byOption());
const onMails = (command: Command) => withHistory(command).addOption(dryRunOption()).addOption(jsonOption());

function defineWithheld(withheld: Command): void {
  const copy = integerParser('the copy', 1);
  const copies = (typed: string, all: number[] = []) => [...all, copy(typed)];
  withheld
    .command('list')
    .description('show the mail that is stored and not archived')
    .addArgument(new Argument('[status]').choices(WITHHELD_STATUSES).default('held'))
    .addOption(limitOption())
    .addOption(jsonOption())
    .action(lazyAction(load, 'listWithheld'));
  withheld
    .command('show')
    .description('print one of them')
    .argument('<copy>', 'the number that "withheld list" shows', copy)
    .action(lazyAction(load, 'showWithheld'));
  for (const [name, description] of [
    ['release', 'archive mail that is held or blocked'],
    ['discard', 'erase mail that is held or blocked'],
  ] as const)
    onMails(withheld.command(name))
      .description(description)
      .argument('<copy...>', 'the numbers that "withheld list" shows', copies)
      .action(lazyAction(load, name));
}

function defineBlock(block: Command): void {
  for (const [name, description, action] of [
    ['add', "withhold a sender's mail from now on", 'addBlock'],
    ['remove', 'end a block; what it withheld waits to be released', 'removeBlock'],
  ] as const)
    withHistory(block.command(name))
      .description(description)
      .argument('<sender>', 'an address, or a domain such as @example.org')
      .addOption(listOption())
      .action(lazyAction(load, action));
  block
    .command('list')
    .description('show the blocks')
    .addOption(jsonOption())
    .action(lazyAction(load, 'showBlocks'));
}

function defineForgetting(program: Command): void {
  const loadForgetting = () => import('../forget.ts');
  const quick = 'skip rewriting the SQLite file; traces of the mail may remain in its free space';
  withHistory(program.command('remove'))
    .description('erase mail permanently, and refuse it if it arrives again')
    .argument('[message-id...]')
    .option('--query <query>', 'every match')
    .addOption(listOption())
    .option('--hidden', 'all mail that is hidden')
    .option(
      '--set-aside <n>',
      'a mail that was set aside, by its number in status',
      (typed, all?: number[]) => [...(all ?? []), integerParser('--set-aside', 1)(typed)],
    )
    .option('--withdrawn', 'every copy that its source has withdrawn; these are not refused afterwards')
    .addOption(dryRunOption().conflicts(['setAside', 'withdrawn']))
    .option('--quick', quick)
    .action(lazyAction(loadForgetting, 'remove'));
  onMails(program.command('redact'))
    .description('take a name or an address out of all mail, permanently, and out of later mail too')
    .argument('<person...>', 'a name in quotes, an address, or "Name <address>"')
    .option('--quick', quick)
    .action(lazyAction(loadForgetting, 'redact'));
  const redaction = program.command('redaction').description('the names that are taken out of later mail');
  redaction
    .command('list')
    .description('show them')
    .addOption(jsonOption())
    .action(lazyAction(loadForgetting, 'list'));
  redaction
    .command('end')
    .description('leave a name in later mail again')
    .argument('<id>', 'the number that "redaction list" shows', integerParser('the id', 1))
    .action(lazyAction(loadForgetting, 'end'));
}

export function defineModerationCommands(program: Command): void {
  onMails(program.command('hide'))
    .description('take mail out of sight, until it is unhidden')
    .argument('[message-id...]')
    .option('--query <query>', 'every match, in place of Message-IDs')
    .addOption(listOption())
    .action(lazyAction(load, 'hide'));
  onMails(program.command('unhide'))
    .description('bring hidden mail back')
    .argument('[message-id...]')
    .option('--query <query>', 'what was hidden with exactly this query')
    .addOption(
      new Option('--entry <n>', 'what this entry of "moderation" hid')
        .argParser(integerParser('--entry', 1))
        .conflicts('query'),
    )
    .action(lazyAction(load, 'unhide'));
  defineWithheld(program.command('withheld').description('the mail that is held, blocked or hidden'));
  defineBlock(program.command('block').description('keep the mail of some senders out'));
  program
    .command('moderation')
    .description('show what moderators did')
    .addOption(limitOption())
    .addOption(jsonOption())
    .action(lazyAction(load, 'showHistory'));
  defineForgetting(program);
}
