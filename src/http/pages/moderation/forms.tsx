// The forms that moderators see on other pages.
import { mayModerate } from '../../../archive/moderation/history.ts';
import type { ArchiveRecord } from '../../../archive/read/records.ts';
import { Note, PostForm } from '../triage/forms.tsx';
import { PATHS, useViewer } from '../triage/viewer.ts';

export function HideMailForm({ record: { messageId, lists, from } }: { record: ArchiveRecord }) {
  const viewer = useViewer();
  if (!viewer?.canModerate || !mayModerate(viewer, lists)) return null;
  return (
    <details class="triage-more">
      <summary>Hide this mail</summary>
      <PostForm action={PATHS.hide} values={{ mail: [messageId] }} class="triage" aria-label="Moderation">
        {from.email && (
          <label class="check">
            <input type="checkbox" name="block" value={from.email} /> Also block <bdi>{from.email}</bdi>
          </label>
        )}
        <Note />
        <button>Hide</button>
      </PostForm>
    </details>
  );
}

/** Until it is confirmed, it only leads to a page that lists the matches. */
export function HideMatchesForm({ q, list, confirms }: { q: string; list: string; confirms?: string }) {
  if (!useViewer()?.canModerate || q.trim() === '') return null;
  return (
    <PostForm action={PATHS.hide} class={confirms ? 'triage' : 'inline'} aria-label="Moderation">
      <input type="hidden" name="q" value={q} />
      <input type="hidden" name="list" value={list} />
      {confirms && [<input type="hidden" name="confirmed" value="true" />, <Note />]}
      <button>{confirms ?? 'Hide all matches…'}</button>
    </PostForm>
  );
}
