import { existsSync } from 'node:fs';
import { pino, type Logger } from 'pino';
import { startDaemon } from '../../workers/daemon.ts';
import { ROLES, type Role } from '../../workers/roles.ts';
import { readSettings } from '../settings/settings.ts';
import { createExampleArchive, introduceExample } from './example.ts';
import { printLines } from '../terminal/terminal.ts';

async function createLog(level: string): Promise<Logger> {
  const { default: pretty } = process.stderr.isTTY ? await import('pino-pretty') : { default: null };
  const destination =
    pretty?.({ destination: 2, sync: true, singleLine: true, ignore: 'pid,hostname' }) ??
    pino.destination({ dest: 2, sync: true });
  return pino({ level }, destination);
}

/** Later signals are ignored, because under npm one Ctrl-C arrives twice. */
function nextStopSignal(): Promise<string> {
  return new Promise((resolve) => {
    for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, resolve);
  });
}

export default async function run(options: { role?: Role[]; exampleIfEmpty?: boolean }): Promise<void> {
  const stopSignal = nextStopSignal();
  const settings = await readSettings(process.env);
  const roles = options.role ?? [...ROLES];
  const log = await createLog(settings.logLevel);
  const isEmpty =
    settings.mailboxes.length === 0 && 'file' in settings.store && !existsSync(settings.store.file);
  const example = options.exampleIfEmpty && isEmpty ? await createExampleArchive() : null;
  try {
    const daemon = await startDaemon({ ...settings, store: example?.location ?? settings.store }, roles, log);
    log.info(
      {
        roles,
        url: daemon.url,
        mailboxes: settings.mailboxes.length,
        queue: settings.redisUrl ? 'redis' : 'local',
      },
      'started',
    );
    if (example && daemon.url) await printLines(...introduceExample(daemon.url));
    log.info({ signal: await stopSignal }, 'stopping');
    await daemon.stop();
    log.info('stopped');
  } finally {
    await example?.remove();
    // A Redis client that still tries to reconnect would keep the process alive. The delay lets main print an error.
    setImmediate(() => process.exit());
  }
}
