import { readStatus, type ArchiveStatus } from '../archive/admin/status.ts';
import { formatCount } from '../archive/phrases/count.ts';
import { describeHeld } from '../archive/phrases/withdrawals.ts';
import { formatMegabytes, printJson, printLines } from '../terminal/terminal.ts';
import { withExistingStore } from './with-store.ts';

function describeStatus({
  messages,
  series,
  backlog,
  backlogIdleSeconds,
  reindexing,
  outdated,
  setAside,
  mailboxes,
  skipped: skippedMail,
  withdrawals,
  withheld,
  follows,
  repositories,
  webhooks,
}: ArchiveStatus): string[] {
  return [
    `Archive:   ${formatCount(messages, 'mail')}, ${formatCount(series, 'series', 'series')}`,
    `Backlog:   ${formatCount(backlog, 'mail')} waiting to be indexed`,
    ...(backlogIdleSeconds > 0 ? [`  none was indexed in the last ${backlogIdleSeconds} s`] : []),
    ...(reindexing
      ? ['Reindex:   unfinished; if it is no longer running, "patchtrail reindex" continues it']
      : []),
    ...(outdated > 0
      ? [
          `Upgrade:   ${formatCount(outdated, 'mail')} to read again; the daemon does that, and so does "patchtrail reindex"`,
        ]
      : []),
    `Set aside: ${formatCount(setAside.count, 'mail')}`,
    ...setAside.latest.map(({ raw, origin, reason }) => `  ${raw}, ${origin}: ${reason}`),
    ...(setAside.count > 0 ? ['  "patchtrail retry" reads them again'] : []),
    ...mailboxes.flatMap(({ name, uid, lastSync, lagSeconds, error, skipped, unsent }) => [
      `Mailbox:   ${name}`,
      `  read up to UID ${uid}; ${lastSync ? `last in sync ${lastSync}, ${lagSeconds} s ago` : 'never in sync yet'}`,
      ...Object.entries(skipped).map(
        ([reason, count]) => `  skipped ${formatCount(count, 'mail')}: ${reason}`,
      ),
      ...(unsent.length > 0
        ? [`  not sent by the server, and asked for again: UID ${unsent.join(', ')}`]
        : []),
      ...(error ? [`  error: ${error}`] : []),
    ]),
    ...skippedMail.flatMap(({ origin, reason, messageId, subject, remedy }) => [
      `Skipped:   ${origin}: ${reason}`,
      ...(messageId || subject
        ? [`  ${[messageId && `<${messageId}>`, subject].filter(Boolean).join(' ')}`]
        : []),
      ...(remedy ? [`  to take such mail, ${remedy}`] : []),
    ]),
    ...withdrawals.flatMap(({ list, held, withdrawn }) => [
      `Withdrawn: ${formatCount(withdrawn, 'mail')} from ${list}; "patchtrail withdrawals list" shows them`,
      ...(held > 0 ? [`  ${describeHeld(held)}`] : []),
    ]),
    ...Object.entries(withheld).flatMap(([why, copies]) =>
      copies > 0
        ? `Withheld:  ${formatCount(copies, 'mail')} ${why}; "patchtrail withheld list ${why}" shows them`
        : [],
    ),
    ...follows.flatMap(({ id, list, url, lastSync, lagSeconds, mirrorBytes, skipped, error }) => [
      `Follow:    ${id}, ${list} from ${url}`,
      `  ${lastSync ? `last in sync ${lastSync}, ${lagSeconds} s ago` : 'never in sync yet'}`,
      ...(mirrorBytes === null ? [] : [`  the mirror takes ${formatMegabytes(mirrorBytes)}`]),
      ...(skipped > 0 ? [`  skipped ${skipped} that the source could not give`] : []),
      ...(error ? [`  error: ${error}`] : []),
    ]),
    ...repositories.flatMap(({ id, path, ref, lastSync, commits, skipped, error }) => [
      `Git:       ${id}, ${path} at ${ref}`,
      `  ${formatCount(commits, 'commit')}, ${skipped} skipped; ${lastSync ? `last in sync ${lastSync}` : 'never in sync yet'}`,
      ...(error ? [`  error: ${error}`] : []),
    ]),
    ...webhooks.flatMap(({ id, url, status: current, pending, failed, lastError }) => [
      `Webhook:   ${id}, ${url}`,
      `  ${current}; ${formatCount(pending, 'event')} waiting, ${failed} given up on`,
      ...(lastError ? [`  error: ${lastError}`] : []),
    ]),
  ];
}

export default async function status(options: { json?: boolean }): Promise<void> {
  await withExistingStore(async (store) => {
    const current = await store.snapshot(readStatus);
    await (options.json ? printJson(current) : printLines(...describeStatus(current)));
  });
}
