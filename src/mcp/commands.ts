import type { Command } from 'commander';
import type { ArchiveOpeners } from '../plugin.ts';

export function defineCommands(program: Command, { withExistingStore }: ArchiveOpeners): void {
  program
    .command('mcp')
    .description('let a coding agent read the archive, over MCP on standard input and output')
    .action(async () => withExistingStore((await import('./stdio.ts')).serveOnStdio));
}
