import type { Command } from 'commander';
import { checkAllOption, jsonOption, lazyAction, listOption, integerParser } from '../../terminal/options.ts';

export function defineGitCommands(program: Command): void {
  const load = () => import('../repo.ts');
  const repo = program.command('repo').description('find the commits that patches became');
  repo
    .command('add')
    .description('link a repository to a list')
    .argument('<path-or-url>', 'a local repository, bare or not, or a URL to keep a mirror of')
    .addOption(listOption().makeOptionMandatory())
    .option('--ref <ref>', 'the branch whose commits count as landed', 'HEAD')
    .option('--project <name>', 'the project of the list that it holds')
    .option('--publish', 'serve its files, and its series as git refs; the default for a public URL')
    .option('--no-publish', 'serve none of its files')
    .option('--commit-url <template>', 'where its forge shows a commit, with {} for the id')
    .option('--ignore-links', 'do not match commits by their Link and Message-Id trailers')
    .addOption(jsonOption())
    .action(lazyAction(load, 'add'));
  repo
    .command('list')
    .description('show the repositories')
    .addOption(jsonOption())
    .action(lazyAction(load, 'list'));
  repo
    .command('remove')
    .description('unlink a repository, and delete its mirror')
    .argument('<id>', 'the id that "repo list" shows', integerParser('the id', 1))
    .action(lazyAction(load, 'remove'));
  repo
    .command('sync')
    .description('fetch the mirrors, read new commits and match them with patches')
    .argument('[id]', 'the repository to sync; all by default', integerParser('the id', 1))
    .addOption(checkAllOption())
    .addOption(jsonOption())
    .action(lazyAction(load, 'sync'));

  program
    .command('why')
    .description('print the discussion behind a line or a commit, from this checkout or a linked repository')
    .argument('<line-or-commit>', 'PATH:LINE, PATH:FIRST-LAST or a commit')
    .addOption(listOption())
    .option('--diffs', 'keep the diffs')
    .option(
      '--server <url>',
      'ask the archive at this address, with the token in PATCHTRAIL_TOKEN if it is private',
    )
    .addOption(jsonOption())
    .action(lazyAction(() => import('../why.ts')));
  program
    .command('similar')
    .description('find what was proposed before that is like a diff, and what became of it')
    .argument('[message-id]', 'a patch in the archive; by default, the diff on standard input')
    .addOption(listOption())
    .option('--limit <n>', 'how many discussions to print', integerParser('--limit', 1), 10)
    .addOption(jsonOption())
    .action(lazyAction(() => import('../similar.ts')));

  program
    .command('repair')
    .description("print a damaged patch's diff, reconstructed against its repository")
    .argument('<message-id>')
    .option('--series', 'print its whole series with the damaged patches repaired, for git am')
    .option('--all-tags', "with --series, include review trailers that replies gave in others' names")
    .option('--base <commit>', 'the commit that the patch or series was made against')
    .option('--directory <folder>', "the folder that the patch's paths start from")
    .addOption(jsonOption())
    .action(lazyAction(() => import('../repair.ts')));
}
