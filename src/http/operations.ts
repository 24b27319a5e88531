import pTimeout from 'p-timeout';
import { Gauge, Registry } from 'prom-client';
import { createStallCheck } from '../archive/admin/stall.ts';
import { pingDatabase, readStatus } from '../archive/admin/status.ts';
import type { Context, Server } from './context.ts';

/** Without a timeout, a query waits for ever when the database hangs or its host is gone. */
const DATABASE_TIMEOUT_MS = 3000;

async function renderMetrics({ store }: Context, isStalled: boolean): Promise<Registry> {
  const registry = new Registry();
  const gauge = (name: string, help: string, labelNames: string[] = []) =>
    new Gauge({ name: `patchtrail_${name}`, help, labelNames, registers: [registry] });
  const status = await readStatus(store.read);
  gauge('messages', 'Mails that are searchable').set(status.messages);
  gauge('backlog', 'Mails that wait to be indexed').set(status.backlog);
  gauge('backlog_idle_seconds', 'Time that mail has waited while none was indexed').set(
    status.backlogIdleSeconds,
  );
  gauge('pipeline_stalled', '1 while new mail cannot be stored or is not indexed').set(isStalled ? 1 : 0);
  gauge('set_aside', 'Mails that could not be read').set(status.setAside.count);
  const lag = gauge('mailbox_lag_seconds', 'Time since the mailbox was last in sync', ['mailbox']);
  const mailboxFailing = gauge('mailbox_failing', '1 while the mailbox or a mail in it cannot be read', [
    'mailbox',
  ]);
  const unsent = gauge('mailbox_unsent', 'Mails that the server has failed to send', ['mailbox']);
  const skipped = gauge('mailbox_skipped', 'Mails left out of the archive', ['mailbox', 'reason']);
  // A mailbox's name contains its login, so this public route numbers the mailboxes instead.
  for (const [at, each] of status.mailboxes.entries()) {
    const mailbox = String(at + 1);
    if (each.lagSeconds !== null) lag.set({ mailbox }, each.lagSeconds);
    mailboxFailing.set({ mailbox }, each.error ? 1 : 0);
    unsent.set({ mailbox }, each.unsent.length);
    for (const [reason, count] of Object.entries(each.skipped)) skipped.set({ mailbox, reason }, count);
  }
  const followGauge = (name: string, help: string) => gauge(`follow_${name}`, help, ['follow', 'list']);
  const followLag = followGauge('lag_seconds', 'Time since the followed archive was last in sync');
  const followFailing = followGauge('failing', '1 when the last sync failed');
  const mirrorSize = followGauge('mirror_bytes', 'The disk that the mirror takes');
  for (const { id, list, lagSeconds, error, mirrorBytes } of status.follows) {
    const labels = { follow: id, list };
    if (lagSeconds !== null) followLag.set(labels, lagSeconds);
    followFailing.set(labels, error ? 1 : 0);
    if (mirrorBytes !== null) mirrorSize.set(labels, mirrorBytes);
  }
  const heldWithdrawals = gauge('withdrawals_held', 'Mails whose withdrawal waits for the operator', [
    'list',
  ]);
  for (const { list, held } of status.withdrawals) heldWithdrawals.set({ list }, held);
  const withheld = gauge('withheld', 'Copies that are held, blocked or hidden', ['status']);
  for (const [why, copies] of Object.entries(status.withheld)) withheld.set({ status: why }, copies);
  const repositoryFailing = gauge('repository_failing', '1 when the last sync failed', ['repository']);
  for (const { id, error } of status.repositories) repositoryFailing.set({ repository: id }, error ? 1 : 0);
  const pending = gauge('webhook_pending', 'Events that wait to be delivered', ['webhook']);
  const failed = gauge('webhook_failed', 'Events whose delivery was given up', ['webhook']);
  const webhookFailing = gauge('webhook_failing', '1 when the last attempt failed', ['webhook']);
  for (const each of status.webhooks) {
    const labels = { webhook: each.id };
    pending.set(labels, each.pending);
    failed.set(labels, each.failed);
    webhookFailing.set(labels, each.lastError ? 1 : 0);
  }
  return registry;
}

/** Adds the health checks and the Prometheus metrics. */
export function operationRoutes(server: Server, context: Context): void {
  const probe = {
    logLevel: 'warn',
    schema: { hide: true },
    config: { rateLimit: false, scope: 'none' },
  } as const;
  const isStalled = createStallCheck(context.store, context.settings.stallSeconds);
  server.get('/healthz', probe, () => ({ status: 'ok' }));

  server.get('/readyz', probe, async (_, reply) => {
    const [database, queue] = await Promise.allSettled([
      pTimeout(pingDatabase(context.store).then(isStalled), { milliseconds: DATABASE_TIMEOUT_MS }),
      context.dispatcher.check(),
    ]);
    const failing = Object.entries({ database, queue }).flatMap(([name, { status }]) =>
      status === 'rejected' ? [name] : [],
    );
    if (database.status === 'fulfilled' && database.value) failing.push('pipeline');
    return reply
      .code(failing.length > 0 ? 503 : 200)
      .send({ status: failing.length > 0 ? 'failing' : 'ok', failing });
  });

  server.get('/metrics', { ...probe, config: {} }, async (_, reply) => {
    const registry = await renderMetrics(context, await isStalled());
    return reply.type(registry.contentType).send(await registry.metrics());
  });
}
