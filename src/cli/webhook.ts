import { replayEvents, type ReplayRequest } from '../archive/notifications/replay.ts';
import { isMailTarget } from '../archive/notifications/webhook-target.ts';
import {
  addWebhook,
  findWebhook,
  listWebhooks,
  readAttempts,
  removeWebhook,
  rotateSecret,
  setWebhookStatus,
  testWebhook,
  type NewWebhook,
} from '../archive/notifications/webhooks.ts';
import { formatCount } from '../archive/phrases/count.ts';
import { SettingError } from '../settings/error.ts';
import { readSmtpServer } from '../settings/smtp.ts';
import { readArchiveUrl } from './archive-url.ts';
import { warnOfHints } from './hints.ts';
import { printItems } from '../terminal/listing.ts';
import { printJson, printLines, warn } from '../terminal/terminal.ts';
import { withExistingStore, withStore } from './with-store.ts';

const MAX_FAILED_SHOWN = 20;

interface Output {
  json?: boolean;
}

export async function add(url: string, options: Omit<NewWebhook, 'url'> & Output): Promise<void> {
  if (isMailTarget(url) && !readSmtpServer(process.env))
    throw new SettingError(
      'SMTP_URL',
      'a mailto: address needs a mail server; set this here and for the workers, as in smtps://user@mail.example.org',
    );
  const { id, secret, hints, format, nextDigest } = await withStore((store) =>
    addWebhook(store, { ...options, url }),
  );
  warnOfHints(hints);
  if (options.json) await printJson({ id, secret });
  else if (format === 'standard')
    await printLines(`Added webhook ${id}. Its secret is shown only now:`, secret);
  else if (nextDigest) await printLines(`Added webhook ${id}. Its first digest is due at ${nextDigest}.`);
  else await printLines(`Added webhook ${id}. Try it with "webhook test ${id}".`);
}

export async function list(output: Output & { watches?: boolean }): Promise<void> {
  const all = await withExistingStore((store) => listWebhooks(store.read, output));
  await printItems(all, output, 'There are no webhooks.', (each) => ({
    ID: each.id,
    STATUS: each.status,
    URL: each.url,
    FORMAT: each.format,
    EVENTS: ['digest', 'thanks'].includes(each.format) ? null : (each.events?.join() ?? 'all'),
    QUERY: each.series ? `series <${each.series}>` : each.query,
    PENDING: each.pending,
    FAILED: each.failed,
    'NEXT TRY': each.nextTry ?? each.nextDigest,
    'LAST ERROR': each.lastError,
  }));
}

export async function remove(id: number): Promise<void> {
  await withExistingStore((store) => removeWebhook(store, id));
  await printLines(`Removed webhook ${id}`);
}

export async function pause(id: number): Promise<void> {
  await withExistingStore((store) => setWebhookStatus(store, id, 'paused'));
  await printLines(`Paused webhook ${id}; its events are kept until it is resumed`);
}

export async function resume(id: number): Promise<void> {
  const { pending } = await withExistingStore((store) => setWebhookStatus(store, id, 'active'));
  await printLines(`Resumed webhook ${id}, with ${formatCount(pending, 'event')} waiting`);
}

export async function test(id: number, { json }: Output): Promise<void> {
  const sender = (await import('../webhooks/sender.ts')).createSender({ smtp: readSmtpServer(process.env) });
  const origin = await readArchiveUrl();
  const attempt = await withExistingStore((store) => testWebhook(store, sender, id, origin)).finally(() =>
    sender.close(),
  );
  if (attempt.error) process.exitCode = 1;
  if (json) await printJson(attempt);
  else if (attempt.error) warn(`the test failed: ${attempt.error}`);
  else await printLines(`The receiver answered ${attempt.status} in ${attempt.milliseconds} ms`);
}

export async function rotate(id: number, options: { overlapHours: number } & Output): Promise<void> {
  const rotated = await withExistingStore((store) => rotateSecret(store, id, options.overlapHours));
  await (options.json
    ? printJson(rotated)
    : printLines(
        `Requests are also signed with the old secret until ${rotated.oldSecretUntil}. The new one is shown only now:`,
        rotated.secret,
      ));
}

export async function attempts(id: number, options: { limit: number } & Output): Promise<void> {
  const { items, failed } = await withExistingStore((store) => readAttempts(store.read, id, options.limit));
  await printItems(items, options, 'Nothing has been sent yet.', (attempt) => ({
    DATE: attempt.date,
    EVENT: attempt.event ?? 'test',
    MS: attempt.milliseconds,
    OUTCOME: attempt.error ?? `delivered (${attempt.status})`,
  }));
  if (failed.length > 0)
    warn(
      `gave up on ${formatCount(failed.length, 'event')}; "webhook replay ${id} --failed" sends them again: ${failed.slice(-MAX_FAILED_SHOWN).join(', ')}`,
    );
}

export async function replay(id: number, options: ReplayRequest): Promise<void> {
  const { scheduled, status } = await withExistingStore(async (store) => ({
    scheduled: await replayEvents(store, id, options),
    status: (await findWebhook(store.read, id)).status,
  }));
  await printLines(`Scheduled ${formatCount(scheduled, 'event')} for the daemon to send`);
  if (status !== 'active') warn(`the webhook is ${status}, so nothing is sent until "webhook resume ${id}"`);
}
