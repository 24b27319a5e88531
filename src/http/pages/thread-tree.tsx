import type { ThreadEntry } from '../../archive/read/thread.ts';
import { formatCount } from '../../archive/phrases/count.ts';
import type { Links } from '../links.ts';
import { PatchBadges, NO_SUBJECT, DateTime, PersonLink } from './components.tsx';
import { markup } from './markup.ts';

export const DEEPEST_INDENT = 10;
const MAX_ROWS = 300;

interface TreeProps {
  entries: ThreadEntry[];
  current: string;
  links: Links;
  hrefOf: (entry: ThreadEntry, at: number) => string;
}

/** An outline of a thread. Of a very long thread, it shows only the part around the current mail. */
export function ThreadTree({ entries, current, links, hrefOf }: TreeProps) {
  const subjects = new Map(
    entries.map(({ summary }) => [
      summary.messageId,
      summary.title ?? summary.subject?.replace(/^(?:re: *|\[[^\]]*\] *)+/i, ''),
    ]),
  );
  const first = Math.max(
    0,
    Math.min(
      entries.findIndex(({ summary }) => summary.messageId === current) - MAX_ROWS / 2,
      entries.length - MAX_ROWS,
    ),
  );
  return (
    <ol class="tree">
      {entries.slice(first, first + MAX_ROWS).map((entry, offset) => {
        const mail = entry.summary;
        const repeatsSubject =
          mail.kind === 'reply' && subjects.get(mail.parent ?? '') === subjects.get(mail.messageId);
        const name = repeatsSubject
          ? `↳ ${mail.from.name ?? mail.from.email ?? 'reply'}`
          : (mail.subject ?? NO_SUBJECT);
        const person = !repeatsSubject && PersonLink({ person: mail.from, links });
        const line = markup`<span class="line"><a href="${hrefOf(entry, first + offset)}">${name}</a> ${person}</span>`;
        const badges =
          (mail.kind === 'patch' || mail.authenticity?.result === 'suspect') && PatchBadges({ mail });
        return (
          <li
            class={`d${Math.min(mail.depth, DEEPEST_INDENT)}`}
            aria-current={mail.messageId === current || undefined}
          >
            {markup`${line}${badges}${DateTime({ date: mail.date, withTime: true })}`}
          </li>
        );
      })}
      {entries.length > MAX_ROWS && (
        <li class="cut">
          Mails {first + 1} to {first + MAX_ROWS} of {formatCount(entries.length, 'mail')}
        </li>
      )}
    </ol>
  );
}
