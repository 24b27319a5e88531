import { Argument, Option, type Command } from 'commander';
import { DEFAULT_OVERLAP_HOURS, MAX_OVERLAP_HOURS } from '../../archive/events/webhooks.ts';
import { STATES } from '../../query/tree.ts';
import { someOf } from '../../settings/values.ts';
import { EVENT_TYPES, SCOPES } from '../../store/durable-schema.ts';
import { ATTEMPTS_KEPT } from '../../store/events/webhooks.ts';
import { integerParser, jsonOption, lazyAction } from './options.ts';

/** The option takes a list, and may also be repeated. */
function several(flag: string, description: string, choices: readonly string[]): Option {
  return new Option(`${flag} <a,b>`, `${description}: ${choices.join(', ')}`).argParser(
    (typed, before?: string[]) => someOf(flag, [...(before ?? []), typed].join(), choices),
  );
}

function defineWebhook(webhook: Command): void {
  const load = () => import('../webhook.ts');
  const onOne = (name: keyof Awaited<ReturnType<typeof load>>, description: string) =>
    webhook
      .command(name)
      .description(description)
      .argument('<id>', 'as "webhook list" shows it', integerParser('the id', 1))
      .action(lazyAction(load, name));

  webhook
    .command('add')
    .description('subscribe a URL to events')
    .argument('<url>')
    .addOption(several('--events', 'only these types', EVENT_TYPES))
    .option('--query <query>', 'only events about mail that matches')
    .option('--allow-private', 'allow a loopback, private or link-local target')
    .addOption(jsonOption())
    .action(lazyAction(load, 'add'));
  webhook
    .command('list')
    .description('show the webhooks')
    .addOption(jsonOption())
    .action(lazyAction(load, 'list'));
  onOne('remove', 'remove a webhook and what waits for it');
  onOne('pause', 'hold its events back');
  onOne('resume', 'deliver now, after a pause, a 410 or failed tries');
  onOne('test', 'send a test now').addOption(jsonOption());
  onOne('rotate', 'make a new secret')
    .option(
      '--overlap-hours <n>',
      'how long the old one signs too',
      integerParser('--overlap-hours', 0, MAX_OVERLAP_HOURS),
      DEFAULT_OVERLAP_HOURS,
    )
    .addOption(jsonOption());
  onOne('attempts', 'show recent attempts, newest first')
    .option('--limit <n>', 'the most to print', integerParser('--limit', 1, ATTEMPTS_KEPT), 20)
    .addOption(jsonOption());
  onOne('replay', 'send events again')
    .option('--event <id>', 'this one', integerParser('--event', 1))
    .option('--since <time>', 'all that it subscribes to since then, such as 2024-03-25T14:30:00Z')
    .option('--failed', 'all that were given up on');
}

function defineToken(token: Command): void {
  const load = () => import('../token.ts');
  token
    .command('create')
    .alias('add')
    .description('make a token and print it, once')
    .argument('<name>', 'who holds it; states and checks show this name')
    .addOption(several('--scope', 'what it allows', SCOPES).makeOptionMandatory())
    .addOption(jsonOption())
    .action(lazyAction(load, 'create'));
  token
    .command('list')
    .description('show the tokens')
    .addOption(jsonOption())
    .action(lazyAction(load, 'list'));
  token
    .command('revoke')
    .description('end a token at once')
    .argument('<name>')
    .action(lazyAction(load, 'revoke'));
}

/** The commands that connect the archive to maintainers and CI systems. */
export function defineIntegrationCommands(program: Command): void {
  program
    .command('state')
    .description("show or set a patch's state")
    .argument('<message-id>')
    .addArgument(new Argument('[state]', 'auto hands it back to the archive').choices([...STATES, 'auto']))
    .option('--series', 'set it on the whole series, as naming the cover does')
    .option('--note <text>', 'the reason')
    .addOption(new Option('--by <name>', 'who sets it').env('USER').default('operator'))
    .addOption(jsonOption())
    .action(lazyAction(() => import('../state.ts')));
  defineWebhook(program.command('webhook').description('tell other systems what happens'));
  defineToken(program.command('token').description('grant access over HTTP'));
}
