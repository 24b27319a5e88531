import { Option, type Command } from 'commander';
import {
  DEFAULT_DIGEST_HOUR,
  DEFAULT_OVERLAP_HOURS,
  MAX_OVERLAP_HOURS,
} from '../../archive/notifications/defaults.ts';
import { listName, oneOf, someOf } from '../../settings/values.ts';
import { EVENT_TYPES, SCOPES, WEBHOOK_FORMATS } from '../../store/durable-schema.ts';
import { ATTEMPTS_KEPT } from '../../store/events/webhooks.ts';
import { integerParser, jsonOption, lazyAction } from '../../terminal/options.ts';
import { defineTriageCommands } from './triage.ts';

const DEFAULT_ATTEMPTS_SHOWN = 20;

/** An option that takes a comma-separated list of choices, and may also be repeated. */
function choicesOption(flag: string, description: string, choices: readonly string[]): Option {
  return new Option(`${flag} <a,b>`, `${description}: ${choices.join(', ')}`).argParser(
    (typed, before?: string[]) => someOf(flag, [...(before ?? []), typed].join(), choices),
  );
}

function defineWebhook(webhook: Command): void {
  const load = () => import('../webhook.ts');
  const commandWithId = (name: keyof Awaited<ReturnType<typeof load>>, description: string) =>
    webhook
      .command(name)
      .description(description)
      .argument('<id>', 'the id that "webhook list" shows', integerParser('the id', 1))
      .action(lazyAction(load, name));

  webhook
    .command('add')
    .description('add a webhook, which delivers events to a URL or an address')
    .argument('<url>', 'an http or https URL, or mailto:ADDRESS')
    .option(
      '--format <format>',
      'for a URL, standard (the default) or chat; for an address, mail (the default) or digest',
      (typed) => oneOf('--format', typed, WEBHOOK_FORMATS),
    )
    .option(
      '--digest-hour <n>',
      `the hour in UTC at which the daily digest is sent, by default ${DEFAULT_DIGEST_HOUR}`,
      integerParser('--digest-hour', 0, 23),
    )
    .addOption(choicesOption('--events', 'deliver only these types', EVENT_TYPES))
    .option('--query <query>', 'deliver only events about mail that matches')
    .option('--allow-private', 'allow a loopback, private or link-local target')
    .addOption(jsonOption())
    .action(lazyAction(load, 'add'));
  webhook
    .command('list')
    .description('show the webhooks')
    .option('--watches', "show contributors' watches instead")
    .addOption(jsonOption())
    .action(lazyAction(load, 'list'));
  commandWithId('remove', 'remove a webhook and its pending deliveries');
  commandWithId('pause', 'pause deliveries, and keep the events for later');
  commandWithId('resume', 'resume deliveries now, after a pause, a 410 answer or failed attempts');
  commandWithId('test', 'send a test event now').addOption(jsonOption());
  commandWithId('rotate', 'make a new signing secret')
    .option(
      '--overlap-hours <n>',
      'for how long requests are also signed with the old secret',
      integerParser('--overlap-hours', 0, MAX_OVERLAP_HOURS),
      DEFAULT_OVERLAP_HOURS,
    )
    .addOption(jsonOption());
  commandWithId('attempts', 'show recent delivery attempts, newest first')
    .option(
      '--limit <n>',
      'print at most this many attempts',
      integerParser('--limit', 1, ATTEMPTS_KEPT),
      DEFAULT_ATTEMPTS_SHOWN,
    )
    .addOption(jsonOption());
  commandWithId('replay', 'deliver events again')
    .option('--event <id>', 'the event with this id', integerParser('--event', 1))
    .option('--since <time>', 'all of its events since this time, such as 2024-03-25T14:30:00Z')
    .option('--failed', 'the events whose delivery was given up');
}

function defineToken(token: Command): void {
  const load = () => import('../token.ts');
  const adding = (name: 'create' | 'invite', description: string) =>
    token
      .command(name)
      .description(description)
      .argument('<name>', 'the user who holds it; the history shows this name')
      .addOption(choicesOption('--scope', 'what the token allows, by default read and state', SCOPES))
      .option(
        '--list <name>',
        'let it write only on this list; may be repeated',
        (typed, before?: string[]) => [
          ...(before ?? []),
          ...typed.split(',').map((list) => listName('--list', list)),
        ],
      )
      .addOption(jsonOption())
      .action(lazyAction(load, name));
  adding('create', 'make a token, which is printed only this once').option(
    '--email <address>',
    'the address that the user sends patches from',
  );
  adding('invite', 'make a user who signs in by mailed links, and mail the first').requiredOption(
    '--email <address>',
    'the address that gets the links',
  );
  token
    .command('list')
    .description('show the tokens')
    .addOption(jsonOption())
    .action(lazyAction(load, 'list'));
  token
    .command('revoke')
    .description('revoke a token, with immediate effect')
    .argument('<name>')
    .action(lazyAction(load, 'revoke'));
}

/** The commands that connect the archive to maintainers and CI systems. */
export function defineIntegrationCommands(program: Command): void {
  defineTriageCommands(program);
  defineWebhook(program.command('webhook').description('deliver events to other systems and to people'));
  defineToken(program.command('token').description('grant access over HTTP'));
}
