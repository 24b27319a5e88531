import { groups } from 'd3-array';
import type { ComponentChildren } from 'preact';
import { isOwnAction } from '../../../archive/contributors/own-series.ts';
import { formatCount } from '../../../archive/phrases/count.ts';
import { describeLines } from '../../../archive/read/landing-phrases.ts';
import type { SeriesOutline } from '../../../archive/read/series-outline.ts';
import type { Titles } from '../../../archive/read/titles.ts';
import { FINAL_KINDS, type HistoryEntry } from '../../../archive/tracking/history-entry.ts';
import type { OwnAction } from '../../../archive/tracking/history.ts';
import { ALL_LISTS, linksOf, type Links } from '../../links.ts';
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
    remainingCount: Math.max(merged.remainingCount, part.remainingCount),
  }));
}

/** The lines of the history. An action that was undone in part has one for each part. */
const toLines = (entries: HistoryEntry[]) =>
  groups(entries, ({ action, undone }) => `${action} ${undone?.date}`).map(([, parts]) => parts);

/** The lines that have a mail on which no later one has overwritten them. Only these can be undone. */
function findUndoable(newestFirst: HistoryEntry[][]): Set<HistoryEntry[]> {
  const [undoable, overwritten] = [new Set<HistoryEntry[]>(), new Set<string>()];
  for (const parts of newestFirst) {
    if (parts.some(({ undone, kind }) => undone || FINAL_KINDS.includes(kind))) continue;
    const set = parts.flatMap(({ kind, messageIds }) =>
      messageIds.map((id) => ({ id, key: `${kind} ${id}` })),
    );
    const left = new Set(set.flatMap(({ id, key }) => (overwritten.has(key) ? id : [])));
    if (set.some(({ id }) => !left.has(id))) undoable.add(parts);
    for (const { key } of set) overwritten.add(key);
  }
  return undoable;
}

function labelUndo({ messageIds, mailCount, remainingCount }: HistoryEntry): string {
  if (remainingCount < mailCount) return `Undo on the remaining ${formatCount(remainingCount, 'mail')}`;
  return mailCount > messageIds.length ? `Undo on all ${mailCount} mails` : 'Undo';
}

type NameMails = (messageIds: string[]) => ComponentChildren;

export function byTitle(titles: Titles, links: Links): NameMails {
  return ([first = '', ...others]) => [
    <a href={links.mail(first)}>{titles.get(first) || first}</a>,
    others.length > 0 && ` and ${others.length} more`,
  ];
}

export function byPosition({ cover, patches }: SeriesOutline): NameMails {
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
  const lines = toLines(entries).reverse();
  const [mayTriage, addresses = []] = [useMayTriage(lists), useViewer()?.contributor?.addresses];
  const undoable = findUndoable((mayTriage || addresses.length > 0) && hasUndo ? lines : []);
  return (
    <ul class="plain history">
      {lines.map((parts) => {
        const entry = merge(parts);
        const { action, by, text, note, date, undone, messageIds } = entry;
        const isOwn = isOwnAction(addresses, by);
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
            {undoable.has(parts) && (mayTriage || isOwn) && (
              <UndoButton action={action} what={`${by} ${text}`} label={labelUndo(entry)} isOwn={isOwn} />
            )}
          </li>
        );
      })}
    </ul>
  );
}

/** A longer list is folded, so that the page stays in view. */
export const MAX_OPEN_ENTRIES = 6;

function LeftMails({ left, leftCount }: OwnAction) {
  const links = linksOf(ALL_LISTS);
  return (
    <details open={leftCount <= MAX_OPEN_ENTRIES}>
      <summary>
        {formatCount(
          leftCount,
          'mail was changed later, and was left as it is',
          'mails were changed later, and were left as they are',
        )}
      </summary>
      <ul class="plain">
        {left.map(({ messageId, title, by, text }) => (
          <li>
            <a href={links.mail(messageId)}>{title || messageId}</a>: <bdi>{by}</bdi> {text}
          </li>
        ))}
        {leftCount > left.length && <li>and {leftCount - left.length} more</li>}
      </ul>
    </details>
  );
}

/** Reports what the viewer has just done, and offers to undo it. */
export function DoneNotice() {
  const { done, bundled, contributor } = useViewer() ?? {};
  if (bundled)
    return (
      <p class="notice done" role="status">
        {bundled.added > 0
          ? `You added ${formatCount(bundled.added, 'patch', 'patches')} to `
          : 'Those patches were already in '}
        <a href={linksOf(bundled.list).bundle(bundled.id)}>
          <bdi>{bundled.name}</bdi>
        </a>
        .
      </p>
    );
  if (!done) return null;
  if (done.entries.length === 0)
    return (
      <p class="notice" role="status">
        Nothing was changed. A state for a whole series leaves its landed and superseded patches alone.
      </p>
    );
  const { action, kind, by, text, messageIds, undone } = merge(done.entries);
  const mails = formatCount(messageIds.length, 'mail');
  return (
    <div class="notice done" role="status">
      {undone ? `Undone, on ${mails}: ${by} ${text}.` : `You ${text}, on ${mails}.`}{' '}
      {!undone && !FINAL_KINDS.includes(kind) && (
        <UndoButton action={action} what={text} isOwn={isOwnAction(contributor?.addresses ?? [], by)} />
      )}
      {done.leftCount > 0 && <LeftMails {...done} />}
    </div>
  );
}
