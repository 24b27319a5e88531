import { Argument, Option, type Command } from 'commander';
import { STATES } from '../../query/tree.ts';
import { CORRECTION_KINDS, VERDICTS } from '../../store/durable-schema.ts';
import {
  byOption,
  integerParser,
  jsonOption,
  lazyAction,
  listOption,
  noteOption,
} from '../../terminal/options.ts';

/** Adds the options that `state` and `delegate` share. */
function withTriageOptions(command: Command): Command {
  return command
    .option('--series', 'set it on the whole series, which naming the cover letter also does')
    .option('--query <query>', 'set it on every match, in place of a Message-ID')
    .addOption(listOption())
    .option('--dry-run', 'print the result, and change nothing')
    .addOption(noteOption())
    .addOption(byOption())
    .addOption(jsonOption());
}

function defineRule(rule: Command): void {
  const load = () => import('../rule.ts');
  rule
    .command('add')
    .description("hand a list's patches that change a path to a user")
    .argument('<path>', 'a file, a folder or a pattern with *, from the top of the tree')
    .argument('<name>', "the user, which is a token's name")
    .addOption(listOption().makeOptionMandatory())
    .addOption(byOption())
    .addOption(jsonOption())
    .action(lazyAction(load, 'add'));
  rule
    .command('list')
    .description('show the rules')
    .addOption(listOption())
    .addOption(jsonOption())
    .action(lazyAction(load, 'list'));
  rule
    .command('remove')
    .description('remove the rule for a path')
    .argument('<path>')
    .addOption(listOption().makeOptionMandatory())
    .action(lazyAction(load, 'remove'));
}

function defineReporter(reporter: Command): void {
  const load = () => import('../reporter.ts');
  reporter
    .command('add')
    .description("trust an address's reports on a list, old and new")
    .argument('<address>')
    .addOption(listOption().makeOptionMandatory())
    .addOption(byOption())
    .addOption(jsonOption())
    .action(lazyAction(load, 'add'));
  reporter
    .command('list')
    .description('show the reporters')
    .addOption(listOption())
    .addOption(jsonOption())
    .action(lazyAction(load, 'list'));
  reporter
    .command('remove')
    .description('stop trusting an address, which reopens what only it reported')
    .argument('<address>')
    .addOption(listOption().makeOptionMandatory())
    .action(lazyAction(load, 'remove'));
}

export function defineTriageCommands(program: Command): void {
  const states = [...STATES, 'auto'];
  withTriageOptions(program.command('state'))
    .description("show or set a patch's state, or set that of every match")
    .argument('[message-id]')
    .addArgument(
      new Argument('[state]', 'the new state; auto lets the archive compute it again').choices(states),
    )
    .addOption(new Option('--to <state>', 'the new state, for use with --query').choices(states))
    .action(lazyAction(() => import('../state.ts')));
  withTriageOptions(program.command('delegate'))
    .description('hand a patch, or every match, to a user')
    .argument('[message-id]')
    .argument('[name]', "a token's name; none takes it back, and auto lets the rules decide again")
    .option('--to <name>', 'the user, for use with --query')
    .action(lazyAction(() => import('../delegate.ts')));
  program
    .command('correct')
    .description('say that a series revises another or that a patch landed, or show what was said')
    .argument('<message-id>', 'a Message-ID, or a link that holds one')
    .addArgument(new Argument('[correction]', 'auto withdraws the earlier ones').choices(CORRECTION_KINDS))
    .argument('[target]', 'a Message-ID in the other series or the commit id, or a link that holds it')
    .option('--series', 'say it of the whole series, which naming the cover letter also does')
    .option('--force', "confirm taking another patch's commit, or closing the newer series")
    .addOption(noteOption())
    .addOption(byOption())
    .addOption(jsonOption())
    .action(lazyAction(() => import('../correct.ts')));
  program
    .command('confirm')
    .description(
      "say that a suspect mail is its sender's, or that a reply's sender is the reviewer whom it names",
    )
    .argument('<message-id>', 'the suspect mail, or the reply that gives the review')
    .addArgument(
      new Argument('[verdict]', 'auto takes the earlier one back').choices(VERDICTS).default('confirmed'),
    )
    .option('--reviewer <address>', 'the address in the trailer, if the reply gives several')
    .addOption(noteOption())
    .addOption(byOption())
    .addOption(jsonOption())
    .action(lazyAction(() => import('../confirm.ts')));
  program
    .command('retest')
    .description('ask CI to test a series again')
    .argument('<message-id>', 'any mail of the series')
    .option('--context <name>', 'ask for only this check')
    .addOption(byOption())
    .addOption(jsonOption())
    .action(lazyAction(() => import('../retest.ts')));
  program
    .command('history')
    .description('show who did what to a patch')
    .argument('<message-id>')
    .option('--series', 'show it for the whole series')
    .addOption(jsonOption())
    .action(lazyAction(() => import('../history.ts')));
  program
    .command('undo')
    .description('take back a state, a delegation, a correction or a confirmation')
    .argument('<action>', 'the number that "history" shows', integerParser('the action', 1))
    .addOption(byOption())
    .addOption(jsonOption())
    .action(lazyAction(() => import('../undo.ts')));
  defineReporter(program.command('reporter').description('name the senders who can report landings by mail'));
  defineRule(program.command('rule').description('delegate patches by the paths that they change'));
}
