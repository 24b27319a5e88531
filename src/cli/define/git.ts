import type { Command } from 'commander';
import { json, lazily, list, numbered } from './options.ts';

export function defineGitCommands(program: Command): void {
  const load = () => import('../repo.ts');
  const repo = program.command('repo').description('follow patches into git repositories');
  repo
    .command('add')
    .description('link a local repository, bare or not, to a list')
    .argument('<path>')
    .addOption(list().makeOptionMandatory())
    .option('--ref <ref>', 'the branch whose commits count as landed', 'HEAD')
    .option('--ignore-links', 'take no evidence from Link and Message-Id trailers')
    .addOption(json())
    .action(lazily(load, 'add'));
  repo.command('list').description('show the repositories').addOption(json()).action(lazily(load, 'list'));
  repo
    .command('remove')
    .description('unlink a repository')
    .argument('<id>', 'as "repo list" shows it', numbered('the id', 1))
    .action(lazily(load, 'remove'));
  repo
    .command('sync')
    .description('read new commits and match them with patches')
    .argument('[id]', 'all by default', numbered('the id', 1))
    .addOption(json())
    .action(lazily(load, 'sync'));

  program
    .command('repair')
    .description("print a damaged patch's diff, reconstructed against its repository")
    .argument('<message-id>')
    .option('--base <commit>', 'the commit that the patch was made against')
    .option('--directory <folder>', "the folder that the patch's paths start from")
    .addOption(json())
    .action(lazily(() => import('../repair.ts')));
}
