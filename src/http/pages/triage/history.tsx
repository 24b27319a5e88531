import type { HistoryEntry } from '../../../archive/tracking/history-entry.ts';
import type { Links } from '../../links.ts';
import { DateTime } from '../components.tsx';
import { UndoButton, useMayTriage } from './forms.tsx';
import { useViewer } from './viewer.ts';

const countMails = (count: number) => (count === 1 ? '1 mail' : `${count} mails`);

/** The actions that no later one has overwritten. Only these can be undone. */
function findUndoable(newestFirst: HistoryEntry[]): Set<HistoryEntry> {
  const [undoable, overwritten] = [new Set<HistoryEntry>(), new Set<string>()];
  for (const entry of newestFirst.filter(({ undone, kind }) => !undone && kind !== 'check')) {
    const keys = entry.messageIds.map((id) => `${entry.kind} ${id}`);
    if (!keys.some((key) => overwritten.has(key))) undoable.add(entry);
    for (const key of keys) overwritten.add(key);
  }
  return undoable;
}

interface HistoryProps {
  /** Oldest first. */
  entries: HistoryEntry[];
  /** With this, each entry links to its mail, for a page that is about more than one. */
  links?: Links;
  lists?: string[];
  hasUndo?: boolean;
}

export function History({ entries, links, lists, hasUndo = true }: HistoryProps) {
  const newestFirst = entries.toReversed();
  const undoable = findUndoable(useMayTriage(lists) && hasUndo ? newestFirst : []);
  return (
    <ul class="plain history">
      {newestFirst.map((entry) => {
        const { action, by, text, note, date, undone, messageIds } = entry;
        const [first = '', ...others] = messageIds;
        const did = (
          <>
            <b>
              <bdi>{by}</bdi>
            </b>{' '}
            {text}
            {note && `: ${note}`}
          </>
        );
        return (
          <li>
            <DateTime date={date} withTime /> {undone ? <s>{did}</s> : did}{' '}
            {links && (
              <span class="quiet">
                on <a href={links.mail(first)}>{first}</a>
                {others.length > 0 && ` and ${others.length} more`}{' '}
              </span>
            )}
            {undone && (
              <span class="quiet">
                (undone by <bdi>{undone.by}</bdi>, <DateTime date={undone.date} withTime />)
              </span>
            )}
            {action !== null && undoable.has(entry) && <UndoButton action={action} what={`${by} ${text}`} />}
          </li>
        );
      })}
    </ul>
  );
}

/** Reports what the viewer has just done, and offers to undo it. */
export function DoneNotice() {
  const entries = useViewer()?.done ?? [];
  const [first] = entries;
  if (!first?.action) return null;
  const what = entries.map(({ text }) => text).join(' and ');
  const mails = countMails(new Set(entries.flatMap(({ messageIds }) => messageIds)).size);
  return (
    <div class="notice done" role="status">
      {first.undone ? `Undone, on ${mails}: ${first.by} ${what}.` : `You ${what}, on ${mails}.`}{' '}
      {!first.undone && <UndoButton action={first.action} what={what} />}
    </div>
  );
}
