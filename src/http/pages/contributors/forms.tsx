// What a contributor can do on the pages that everyone sees.
import { isOwn } from '../../../archive/contributors/own-series.ts';
import type { NewWatch } from '../../../archive/contributors/watches.ts';
import { isOpen } from '../../../archive/settle/state-rules.ts';
import type { State } from '../../../query/tree.ts';
import { ALL_LISTS } from '../../links.ts';
import { currentSite } from '../../site-identity.ts';
import { Note, PostForm, useMayTriage } from '../triage/forms.tsx';
import { PATHS, signInLink, useViewer } from '../triage/viewer.ts';

const hasContributors = () => !!currentSite()?.sendsMail && !currentSite()?.isPrivate;

export function WatchButtons({ label }: { label: string }) {
  return (
    <>
      <button name="format" value="mail">
        {label} by mail
      </button>
      <button name="format" value="digest">
        {label} by daily digest
      </button>
    </>
  );
}

export function StopButton({ id, what }: { id: number; what: string }) {
  return (
    <PostForm action={PATHS.stopWatch} class="inline">
      <button name="watch" value={id} aria-label={`Stop watching ${what}`}>
        Stop watching
      </button>
    </PostForm>
  );
}

function WatchForm({ kind, what }: Pick<NewWatch, 'kind' | 'what'>) {
  const contributor = useViewer()?.contributor;
  if (!contributor || !hasContributors()) return null;
  const watch = contributor.watches.find((each) => (kind === 'series' ? each.series : each.query) === what);
  return watch ? (
    <div class="watching" role="status">
      You watch this {kind} by {watch.format === 'mail' ? 'mail' : 'daily digest'}.{' '}
      <StopButton id={watch.id} what={`this ${kind}`} />
    </div>
  ) : (
    <PostForm action={PATHS.watch} class="watching" aria-label={`Watch this ${kind}`}>
      <input type="hidden" name="kind" value={kind} />
      <input type="hidden" name="what" value={what} />
      <WatchButtons label="Watch" />
    </PostForm>
  );
}

export function WatchSearchForm({ q, list }: { q: string; list: string }) {
  if (q.trim() === '') return null;
  return <WatchForm kind="search" what={list === ALL_LISTS ? q.trim() : `list:${list} (${q.trim()})`} />;
}

function HowToWithdraw({ back }: { back: string }) {
  return (
    <details class="triage-more">
      <summary>{hasContributors() ? 'Withdraw or watch this series' : 'Withdraw this series'}</summary>
      {hasContributors() && (
        <p>
          If you have posted here,{' '}
          <a href={signInLink(back)} rel="nofollow">
            sign in by mail
          </a>{' '}
          to be told what becomes of it. If it is yours, you can then withdraw it or mark it as replaced.
        </p>
      )}
      <p>
        To withdraw it{hasContributors() && ' without signing in'}, reply to it on the list, from the address
        that sent it, with the line <code>patchtrail: withdraw</code>.{' '}
        {currentSite()?.sendsMail
          ? 'If your mail cannot be verified, you get a link to confirm it.'
          : 'That works if your mail can be verified, and the page of your reply says whether it did. Say it in words too, so that a maintainer can close the series otherwise.'}
      </p>
    </details>
  );
}

interface PanelProps {
  /** The Message-ID of the series' key mail, or of a pull request. */
  id: string;
  sender: string | null;
  state: State | null;
  lists: string[];
  /** The page's own path. */
  back: string;
}

export function ContributorPanel({ id, sender, state, lists, back }: PanelProps) {
  const [contributor, mayTriage] = [useViewer()?.contributor, useMayTriage(lists)];
  if (!contributor || currentSite()?.isPrivate)
    return isOpen(state) && !mayTriage ? <HowToWithdraw back={back} /> : null;
  const values = { series: [id] };
  return (
    <>
      <WatchForm kind="series" what={id} />
      {isOpen(state) && !mayTriage && isOwn(contributor.addresses, sender) && (
        <>
          <PostForm action={PATHS.withdraw} values={values} class="triage" aria-label="Withdraw your series">
            <b>Your series</b>
            <Note />
            <button>Withdraw the series</button>
          </PostForm>
          <PostForm
            action={PATHS.replace}
            values={values}
            class="triage"
            aria-label="Mark your series as replaced"
          >
            <input
              name="target"
              placeholder="Message-ID or link of your newer series"
              aria-label="Message-ID or link of your newer series"
              autocomplete="off"
              spellcheck={false}
              required
            />
            <button>Mark as replaced</button>
          </PostForm>
        </>
      )}
    </>
  );
}
