import { SettingError } from '../settings/error.ts';
import { listMailboxes, rewindMailbox } from '../store/ingest/mailboxes.ts';
import { printLines } from './terminal.ts';
import { withStore } from './with-store.ts';

export default async function rescan(name: string | undefined): Promise<void> {
  await withStore(async (store) => {
    const rewound = await store.write(async (db) => {
      const known = await listMailboxes(db);
      const chosen = known.filter((mailbox) => name === undefined || mailbox.name === name);
      if (chosen.length === 0) {
        throw new SettingError(
          name ?? 'rescan',
          `no such mailbox has been read; the archive knows: ${known.map((each) => each.name).join(', ') || 'none'}`,
        );
      }
      // What the rescan finds is old mail, and no news.
      for (const mailbox of chosen)
        await rewindMailbox(db, mailbox.name, { quiet_until: Math.max(mailbox.uid, mailbox.quiet_until) });
      return chosen;
    });
    await printLines(...rewound.map((mailbox) => `${mailbox.name} will be read again at its next poll`));
  });
}
