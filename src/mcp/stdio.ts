import { finished } from 'node:stream/promises';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { readsThrough } from '../http/read-client.ts';
import { runRead } from '../http/reads.ts';
import { linkOrigin, readSettings } from '../settings/settings.ts';
import type { Store } from '../store/dialect/dialect.ts';
import { warn } from '../terminal/terminal.ts';
import './reads.ts';
import { createMcpServer } from './server.ts';

/** Like every command, it needs no token. An agent starts it in its project, whose checkout `why` then asks. */
export async function serveOnStdio(store: Store): Promise<void> {
  const reader = { archiveUrl: linkOrigin(await readSettings(process.env)), checkout: process.cwd() };
  const reads = readsThrough((request) => runRead(store, request));
  const report = (error: Error) => warn(error.message);
  const server = serveStdio(
    () => createMcpServer((call) => reads('mcpTool', { ...call, ...reader }), report),
    { onerror: report },
  );
  await finished(process.stdin);
  await server.close();
}
