import type { ComponentChildren } from 'preact';
import type { BlockRecord } from '../../../archive/moderation/blocks.ts';
import type { ModerationEntry } from '../../../archive/moderation/history.ts';
import type { Outcome, WithheldMail, WithheldStatus } from '../../../archive/moderation/withheld.ts';
import { formatCount } from '../../../archive/phrases/count.ts';
import { pathTo } from '../../base-path.ts';
import { ALL_LISTS, linksOf } from '../../links.ts';
import { DateTime, NextPageLink, NO_SUBJECT, Tabs } from '../components.tsx';
import { Layout } from '../layout.tsx';
import { Choice, Note, PostForm } from '../triage/forms.tsx';
import { PATHS } from '../triage/viewer.ts';
import { HideMatchesForm } from './forms.tsx';

const TITLES = {
  held: 'Held',
  blocked: 'Blocked',
  hidden: 'Hidden',
  senders: 'Blocked senders',
  history: 'History',
};
export type View = keyof typeof TITLES;
export const VIEWS = Object.keys(TITLES) as View[];
const MATCHES_SHOWN = 200;

export const moderationLink = (view: View, before?: number) =>
  `${pathTo(PATHS.moderation)}?view=${view}${before ? `&before=${before}` : ''}`;

interface Frame {
  view: View;
  counts: Partial<Record<View, number>>;
  next?: number | null;
}

export function ModerationPage({ view, counts, next, children }: Frame & { children: ComponentChildren }) {
  const tabs = VIEWS.map((each) => ({
    label: counts[each] ? `${TITLES[each]} (${counts[each]})` : TITLES[each],
    href: moderationLink(each),
    current: each === view,
  }));
  return (
    <Layout title="Moderation" links={linksOf(ALL_LISTS)}>
      <h1>Moderation</h1>
      <Tabs tabs={tabs} />
      {children}
      <NextPageLink href={next ? moderationLink(view, next) : null} />
    </Layout>
  );
}

const EXPLANATIONS: Record<WithheldStatus, string> = {
  held: 'The spam filter flagged these. Releasing archives a mail, and discarding erases it.',
  blocked: 'These came from a blocked sender. Releasing archives a mail, and discarding erases it.',
  hidden: 'Moderators hid these. Only they see this page.',
};

export function WithheldList({ status, items }: { status: WithheldStatus; items: WithheldMail[] }) {
  if (items.length === 0) return <p>No mail is {status}.</p>;
  const isHidden = status === 'hidden';
  return (
    <PostForm action={isHidden ? PATHS.unhide : PATHS.release}>
      <p class="quiet">{EXPLANATIONS[status]}</p>
      <ol class="rows">
        {items.map(({ copy, messageId, subject, from, lists, received, excerpt }) => (
          <li>
            <label class="pick-area">
              <input
                type="checkbox"
                class="pick"
                name={isHidden ? 'mail' : 'copy'}
                value={isHidden ? messageId : copy}
                aria-label={`Select ${subject ?? NO_SUBJECT}`}
              />
            </label>
            <a class="title" href={pathTo(`${PATHS.moderation}/${copy}/raw`)}>
              {subject ?? NO_SUBJECT}
            </a>
            <span class="byline">
              <bdi>{from}</bdi> · <DateTime date={received} withTime /> · {lists.join(', ')}
            </span>
            <span class="snippet">{excerpt}</span>
          </li>
        ))}
      </ol>
      <p>
        <Note /> <button>{isHidden ? 'Unhide' : 'Release'}</button>{' '}
        {!isHidden && <button formaction={pathTo(PATHS.discard)}>Discard</button>}
      </p>
    </PostForm>
  );
}

/** `lists` are those that the viewer may block on, where '' stands for all. */
export function BlockList({ blocks, lists }: { blocks: BlockRecord[]; lists: string[] }) {
  return (
    <>
      <PostForm action={PATHS.block} class="triage" aria-label="Block a sender">
        <input name="sender" placeholder="Address or @domain" aria-label="Address or @domain" required />
        <Choice label="On" name="list" options={lists.map((list) => [list, list || 'all lists'])} />
        <Note />
        <button>Block</button>
      </PostForm>
      {blocks.length === 0 && <p>No sender is blocked.</p>}
      <ul class="plain">
        {blocks.map(({ sender, list, by, date }) => (
          <li>
            <bdi>{sender}</bdi> on {list ?? 'all lists'}{' '}
            <span class="quiet">
              · <bdi>{by}</bdi> · <DateTime date={date} />
            </span>{' '}
            {(lists.includes('') || list) && (
              <PostForm action={PATHS.unblock} class="inline">
                <input type="hidden" name="list" value={list ?? ''} />
                <button name="sender" value={sender} aria-label={`Unblock ${sender}`}>
                  Unblock
                </button>
              </PostForm>
            )}
          </li>
        ))}
      </ul>
    </>
  );
}

export function EntryList({ entries }: { entries: ModerationEntry[] }) {
  if (entries.length === 0) return <p>Nothing has been moderated.</p>;
  return (
    <ol class="rows">
      {entries.map(({ entry, kind, text, by, date, note, messageIds, mailCount }) => (
        <li>
          <span class="title">
            <bdi>{by}</bdi> {text}
            {note && [': ', <q>{note}</q>]}
          </span>
          {kind === 'hide' && (
            <PostForm action={PATHS.unhide} class="inline">
              <button name="entry" value={entry} aria-label={`Unhide: entry ${entry}`}>
                Unhide
              </button>
            </PostForm>
          )}
          <span class="byline">
            Entry {entry} · <DateTime date={date} withTime />
          </span>
          {messageIds.length > 0 && (
            <span class="snippet">
              {messageIds.join(', ')}
              {mailCount > messageIds.length && ', …'}
            </span>
          )}
        </li>
      ))}
    </ol>
  );
}

export function confirmationPage(q: string, list: string, { items }: Outcome) {
  const mails = formatCount(items.length, 'mail');
  return (
    <Layout title="Hide all matches" links={linksOf(list)} q={q}>
      <h1>{items.length > 0 ? `Hide ${mails}?` : 'No mail matches'}</h1>
      {items.length > 0 && <HideMatchesForm q={q} list={list} confirms={`Hide ${mails}`} />}
      <ol class="rows compact">
        {items.slice(0, MATCHES_SHOWN).map(({ messageId, subject, from }) => (
          <li>
            <a class="title" href={linksOf(list).mail(messageId)}>
              {subject ?? NO_SUBJECT}
            </a>
            <bdi class="byline">{from}</bdi>
          </li>
        ))}
      </ol>
      {items.length > MATCHES_SHOWN && <p>These are the first {MATCHES_SHOWN}.</p>}
    </Layout>
  );
}
