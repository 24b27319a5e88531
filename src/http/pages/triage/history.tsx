import { groups } from 'd3-array';
import type { ComponentChildren } from 'preact';
import { formatCount } from '../../../archive/phrases/count.ts';
import { describeLines } from '../../../archive/read/landing-phrases.ts';
import type { SeriesRecord } from '../../../archive/read/series-record.ts';
import type { Titles } from '../../../archive/read/titles.ts';
import { FINAL_KINDS, type HistoryEntry } from '../../../archive/tracking/history-entry.ts';
import type { Links } from '../../links.ts';
import { DateTime } from '../components.tsx';
import { UndoButton, useMayTriage } from './forms.tsx';
import { useViewer } from './viewer.ts';

/** Makes one line of an action that set both a state and a delegate. */
function merge(parts: HistoryEntry[]): HistoryEntry {
  return parts.reduce((merged, part) => ({
    ...merged,
    text: `${merged.text} and ${part.text}`,
    note: merged.note ?? part.note,
    messageIds: [...new Set([...merged.messageIds, ...part.messageIds])],
    mailCount: Math.max(merged.mailCount, part.mailCount),
  }));
}

/** The actions that no later one has overwritten. Only these can be undone. */
function findUndoable(newestFirst: HistoryEntry[]): Set<HistoryEntry> {
  const [undoable, overwritten] = [new Set<HistoryEntry>(), new Set<string>()];
  for (const entry of newestFirst.filter(({ undone, kind }) => !undone && !FINAL_KINDS.includes(kind))) {
    const keys = entry.messageIds.map((id) => `${entry.kind} ${id}`);
    if (!keys.some((key) => overwritten.has(key))) undoable.add(entry);
    for (const key of keys) overwritten.add(key);
  }
  return undoable;
}

type NameMails = (messageIds: string[]) => ComponentChildren;

export function byTitle(titles: Titles, links: Links): NameMails {
  return ([first = '', ...others]) => [
    <a href={links.mail(first)}>{titles.get(first) || first}</a>,
    others.length > 0 && ` and ${others.length} more`,
  ];
}

export function byPosition({ cover, patches }: SeriesRecord): NameMails {
  return (messageIds) => {
    const ids = new Set(messageIds);
    const positions = patches.flatMap(({ messageId, series }) =>
      ids.has(messageId) ? (series?.position ?? []) : [],
    );
    if (positions.length === 0)
      return cover && ids.has(cover.messageId) ? 'the cover letter' : 'a replaced patch';
    return positions.length === patches.length ? 'the series' : `patch ${describeLines(positions)}`;
  };
}

interface HistoryProps {
  /** Oldest first. */
  entries: HistoryEntry[];
  /** Names each entry's mails, for a page that is about more than one. */
  nameMails?: NameMails;
  lists?: string[];
  hasUndo?: boolean;
}

export function History({ entries, nameMails, lists, hasUndo = true }: HistoryProps) {
  const undoable = findUndoable(useMayTriage(lists) && hasUndo ? entries.toReversed() : []);
  return (
    <ul class="plain history">
      {groups(entries, (entry) => entry.action)
        .reverse()
        .map(([, parts]) => {
          const { action, by, text, note, date, undone, messageIds, mailCount } = merge(parts);
          const label = mailCount > messageIds.length ? `Undo on all ${mailCount} mails` : 'Undo';
          const did = (
            <>
              <b>
                <bdi>{by}</bdi>
              </b>{' '}
              {text}
              {nameMails && <span class="quiet"> on {nameMails(messageIds)}</span>}
              {note && `: ${note}`}
            </>
          );
          return (
            <li>
              <DateTime date={date} withTime /> {undone ? <s>{did}</s> : did}{' '}
              {undone && (
                <span class="quiet">
                  (undone by <bdi>{undone.by}</bdi>, <DateTime date={undone.date} withTime />)
                </span>
              )}
              {parts.every((part) => undoable.has(part)) && (
                <UndoButton action={action} what={`${by} ${text}`} label={label} />
              )}
            </li>
          );
        })}
    </ul>
  );
}

/** Reports what the viewer has just done, and offers to undo it. */
export function DoneNotice() {
  const parts = useViewer()?.done;
  if (!parts) return null;
  if (parts.length === 0)
    return (
      <p class="notice" role="status">
        Nothing was changed. A state for a whole series leaves its landed and superseded patches alone.
      </p>
    );
  const { action, kind, by, text, mailCount, undone } = merge(parts);
  const mails = formatCount(mailCount, 'mail');
  return (
    <div class="notice done" role="status">
      {undone ? `Undone, on ${mails}: ${by} ${text}.` : `You ${text}, on ${mails}.`}{' '}
      {!undone && !FINAL_KINDS.includes(kind) && <UndoButton action={action} what={text} />}
    </div>
  );
}
