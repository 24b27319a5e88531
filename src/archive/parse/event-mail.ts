import type { Person } from '../../mail/person.ts';
import type { Analysis, Kind } from '../../patch/analyse.ts';
import { isSignOff } from '../../patch/trailers.ts';
import { declaredBase } from './patch-view.ts';

/** What an event says about a mail. */
export interface EventMail {
  messageId: string;
  subject: string | null;
  title: string;
  /** The tags in the subject, such as RFC and for-next. */
  prefixes: string[];
  /** The commit named by the line that `git format-patch --base` adds. */
  baseCommit: string | null;
  kind: Kind;
  from: Person;
  author: Person;
  date: string | null;
  signedOffBy: Person[];
  files: { path: string; oldPath: string | null; added: number; removed: number }[];
}

export function toEventMail({ mail, subject, kind, patch, trailers, sections }: Analysis): EventMail {
  return {
    messageId: mail.messageId,
    subject: mail.subject,
    title: (patch?.subject ?? subject).title,
    prefixes: subject.prefixes,
    baseCommit: declaredBase({ sections }),
    kind,
    from: mail.from,
    author: patch?.author ?? mail.from,
    date: mail.date?.toISOString() ?? null,
    signedOffBy: trailers.filter(isSignOff).map(({ name, email }) => ({ name, email })),
    files: (patch?.files ?? []).map(({ path, oldPath, added, removed }) => ({
      path,
      oldPath,
      added,
      removed,
    })),
  };
}
