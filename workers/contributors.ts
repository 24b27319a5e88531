import type { Logger } from 'pino';
import { readReply, type Reading } from '../src/archive/commands/read-reply.ts';
import { sendLink, type Mailing } from '../src/archive/contributors/send-link.ts';
import type { JobType } from '../src/queue/jobs.ts';
import { listUnread, postponeReading } from '../src/store/contributors/commands.ts';
import { listDueLinks } from '../src/store/contributors/links.ts';
import { isOutage, type Store } from '../src/store/dialect/dialect.ts';
import { HOUR_MS } from '../src/store/time.ts';

const AT_A_TIME = 50;

export function linkJobs(store: Store, mailing: Mailing, log: Logger): JobType {
  return {
    name: 'links',
    concurrency: 4,
    due: async () => (await listDueLinks(store.read, Date.now(), AT_A_TIME)).map(String),
    async run(id) {
      const reason = await sendLink(store, Number(id), mailing);
      if (reason) log.warn({ link: Number(id), reason }, 'cannot mail a link');
    },
  };
}

/** One job reads all replies, so that commands are carried out in the order of their arrival. */
export function commandJobs(store: Store, reading: Reading, log: Logger): JobType {
  return {
    name: 'commands',
    concurrency: 1,
    due: async () => ((await listUnread(store.read, Date.now(), 1)).length > 0 ? ['next'] : []),
    async run() {
      for (const messageId of await listUnread(store.read, Date.now(), AT_A_TIME))
        await readReply(store, messageId, reading).catch((error: unknown) => {
          if (isOutage(error)) throw error;
          // One mail must not hold up the commands of all others.
          log.error({ err: error, messageId }, 'cannot read a reply for commands');
          return store.write((db) => postponeReading(db, messageId, Date.now() + HOUR_MS));
        });
    },
  };
}
