import {
  findWebhook,
  listSubscriptions,
  readAttempts,
  replay as replayEvents,
  rotateSecret,
  setWebhookStatus,
  subscribe,
  toAttemptRecord,
  unsubscribe,
  type NewSubscription,
  type Replay,
} from '../archive/events/webhooks.ts';
import { counted } from '../archive/phrases/count.ts';
import { sendTest } from '../webhooks/deliver.ts';
import { printItems } from './listing.ts';
import { printJson, printLines, warn } from './terminal.ts';
import { withStore, withWriter } from './with-store.ts';

interface Output {
  json?: boolean;
}

export async function add(url: string, options: Omit<NewSubscription, 'url'> & Output): Promise<void> {
  const { id, secret } = await withWriter((db) => subscribe(db, { ...options, url }));
  await (options.json
    ? printJson({ id, secret })
    : printLines(`Added webhook ${id}. Its secret is shown only now:`, secret));
}

export async function list(output: Output): Promise<void> {
  const all = await withStore((store) => listSubscriptions(store.read));
  await printItems(all, output, 'There is no webhook.', (each) => ({
    ID: each.id,
    STATUS: each.status,
    URL: each.url,
    EVENTS: each.events?.join() ?? 'all',
    QUERY: each.query,
    PENDING: each.pending,
    FAILED: each.failed,
    'NEXT TRY': each.nextTry,
    'LAST ERROR': each.lastError,
  }));
}

export async function remove(id: number): Promise<void> {
  await withWriter((db) => unsubscribe(db, id));
  await printLines(`Removed webhook ${id}`);
}

export async function pause(id: number): Promise<void> {
  await withWriter((db) => setWebhookStatus(db, id, 'paused'));
  await printLines(`Paused webhook ${id}; its events are kept until it is resumed`);
}

export async function resume(id: number): Promise<void> {
  const { pending } = await withWriter((db) => setWebhookStatus(db, id, 'active'));
  await printLines(`Resumed webhook ${id}, with ${counted(pending, 'event')} waiting`);
}

export async function test(id: number, { json }: Output): Promise<void> {
  const sender = (await import('../webhooks/sender.ts')).createSender();
  const attempt = await withStore(async (store) =>
    sendTest(store, sender, await findWebhook(store.read, id)),
  ).finally(() => sender.close());
  if (attempt.error) process.exitCode = 1;
  if (json) await printJson(toAttemptRecord(attempt));
  else if (attempt.error) warn(`the test failed: ${attempt.error}`);
  else await printLines(`The receiver answered ${attempt.status} in ${attempt.milliseconds} ms`);
}

export async function rotate(id: number, options: { overlapHours: number } & Output): Promise<void> {
  const rotated = await withWriter((db) => rotateSecret(db, id, options.overlapHours));
  await (options.json
    ? printJson(rotated)
    : printLines(
        `The old secret signs too until ${rotated.oldSecretUntil}. The new one is shown only now:`,
        rotated.secret,
      ));
}

export async function attempts(id: number, options: { limit: number } & Output): Promise<void> {
  const { items, failed } = await withStore((store) => readAttempts(store.read, id, options.limit));
  await printItems(items, options, 'Nothing has been sent yet.', (attempt) => ({
    DATE: attempt.date,
    EVENT: attempt.event ?? 'test',
    MS: attempt.milliseconds,
    OUTCOME: attempt.error ?? `delivered (${attempt.status})`,
  }));
  if (failed.length > 0)
    warn(
      `gave up on ${counted(failed.length, 'event')}; "webhook replay ${id} --failed" sends them again: ${failed.slice(-20).join(', ')}`,
    );
}

export async function replay(id: number, options: Replay): Promise<void> {
  const { scheduled, status } = await withStore(async (store) => ({
    scheduled: await replayEvents(store, id, options),
    status: (await findWebhook(store.read, id)).status,
  }));
  await printLines(`Scheduled ${counted(scheduled, 'event')} for the daemon to send`);
  if (status !== 'active') warn(`the webhook is ${status}, so nothing is sent until "webhook resume ${id}"`);
}
