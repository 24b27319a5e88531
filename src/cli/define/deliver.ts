import type { Command } from 'commander';
import { listOption } from '../../terminal/options.ts';
import { EX_DATAERR, EX_NOUSER, EX_TEMPFAIL } from '../sysexits.ts';

export function defineDeliverCommand(program: Command): void {
  const command = program
    .command('deliver')
    .description("take one live mail from a mail server's pipe, and exit with 0, 65, 67 or 75")
    .addOption(listOption())
    .action(async (options: { list?: string }) => {
      const { withParsers } = await import('../with-extractor.ts');
      await withParsers(async (extract) => (await import('../deliver.ts')).default(extract, options));
    });
  // Any other status bounces the mail, so this also covers a wrong option and a crash.
  program.hook('preSubcommand', (_, chosen) => {
    if (chosen !== command) return;
    process.on('exit', (status) => {
      if (![0, EX_DATAERR, EX_NOUSER].includes(status)) process.exitCode = EX_TEMPFAIL;
    });
  });
}
