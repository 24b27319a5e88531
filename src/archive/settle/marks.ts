import type { MessageRow } from '../../store/schema.ts';

export type MarkedMail = Pick<MessageRow, 'id' | 'message_id' | 'kind' | 'series'>;

/** What writers have touched since series were last settled. A mail or a series may be gone. */
export class Marks {
  readonly series = new Set<number>();
  /** Threads that gained or lost a mail. */
  readonly threads = new Set<number>();
  /** Lists whose repositories or declared projects have changed. */
  readonly lists = new Set<string>();
  readonly mails: MarkedMail[] = [];
  /** Series with a new fingerprint, which must be linked to their other revisions. */
  readonly unlinked = new Set<number>();
  /** Series that must be linked again, because one near them was added or dropped. */
  readonly shifted = new Set<number>();

  get isEmpty(): boolean {
    return (
      this.lists.size +
        this.series.size +
        this.threads.size +
        this.mails.length +
        this.unlinked.size +
        this.shifted.size ===
      0
    );
  }

  get pulls(): number[] {
    return this.mails.flatMap(({ id, kind }) => (kind === 'pull' ? id : []));
  }

  addSeries(ids: Iterable<number>): void {
    for (const id of ids) this.series.add(id);
  }

  addThreadsOf(mails: Iterable<Pick<MessageRow, 'thread'>>): void {
    for (const { thread } of mails) this.threads.add(thread);
  }

  /** Marks these mails with their series. */
  addMails(mails: MarkedMail[]): void {
    for (const mail of mails) {
      this.mails.push(mail);
      if (mail.series !== null) this.series.add(mail.series);
    }
  }
}
