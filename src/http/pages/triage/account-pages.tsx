import type { Titles } from '../../../archive/read/titles.ts';
import type { HistoryEntry } from '../../../archive/tracking/history-entry.ts';
import { pathTo } from '../../base-path.ts';
import { ALL_LISTS, linksOf } from '../../links.ts';
import { ContributorAccount, type Addresses } from '../contributors/account.tsx';
import { Layout } from '../layout.tsx';
import { PostForm } from './forms.tsx';
import { byTitle, History } from './history.tsx';
import { PATHS, type Viewer } from './viewer.ts';

const KEYS = {
  'j, k': 'Go to the next or the previous row',
  x: 'Check the row',
  a: 'Check all rows, or none',
  's, d': 'Choose a state or a delegate',
  u: 'Go to the Undo button',
  '/': 'Search',
};

interface SignInProps {
  csrfToken: string;
  back: string;
  isPrivate: boolean;
  sendsMail: boolean;
  problem?: string;
}

export function signInPage({ csrfToken, back, isPrivate, sendsMail, problem }: SignInProps) {
  const hidden = [
    <input type="hidden" name="_csrf" value={csrfToken} />,
    <input type="hidden" name="back" value={back} />,
  ];
  return (
    <Layout title="Sign in" links={linksOf(ALL_LISTS)}>
      <h1>Sign in</h1>
      {isPrivate && <p>This archive is private. Sign in to read it.</p>}
      {sendsMail && [
        <p>
          {isPrivate
            ? 'If the operator has invited you, you get a link by mail.'
            : 'If you have posted here or were invited, you get a link by mail. You can then withdraw your own series, and watch any series, path or search.'}
        </p>,
        <form method="post" action={pathTo(PATHS.askForLink)} class="triage sign-in">
          {hidden}
          <label for="email">Your address</label>
          <input id="email" type="email" name="email" autocomplete="email" required />
          <button>Send me a link</button>
        </form>,
      ]}
      {!isPrivate && <p>To triage patches, sign in with a token.</p>}
      {problem && (
        <p class="notice" role="alert">
          {problem}
        </p>
      )}
      <form method="post" action={pathTo(PATHS.signIn)} class="triage sign-in">
        {hidden}
        <label for="token">Token</label>
        <input
          id="token"
          type="password"
          name="token"
          autocomplete="current-password"
          required
          autofocus={!sendsMail}
        />
        <button>Sign in</button>
      </form>
      <p class="quiet">
        The operator of this archive makes you a token with <code>patchtrail token create NAME</code>.
      </p>
      {!sendsMail && !isPrivate && (
        <p class="quiet">
          This archive sends no mail, so contributors cannot sign in. To withdraw a series of yours, reply to
          it with the line <code>patchtrail: withdraw</code>, which works if your mail can be verified. Say it
          in words too.
        </p>
      )}
    </Layout>
  );
}

export function accountPage(
  { name, email, lists, canTriage, hasToken, contributor }: Viewer,
  recent: HistoryEntry[],
  titles: Titles,
  addresses: Addresses | null,
) {
  const links = linksOf(ALL_LISTS);
  return (
    <Layout title={hasToken ? name : 'Your account'} links={links}>
      <h1>
        <bdi>{hasToken ? name : 'Your account'}</bdi> <small>{email}</small>
      </h1>
      {hasToken && (
        <p>
          {canTriage
            ? `You may triage on ${lists?.join(', ') ?? 'all lists'}.`
            : 'Your token lacks the scope "state", so you cannot triage.'}
        </p>
      )}
      <PostForm action={PATHS.signOut}>
        <button>Sign out</button>
      </PostForm>
      {contributor && addresses && <ContributorAccount {...{ contributor, addresses, titles }} />}
      {recent.length > 0 && <h2>Your latest actions</h2>}
      <History entries={recent} nameMails={byTitle(titles, links)} />
      {hasToken && <h2>Keys</h2>}
      {hasToken && (
        <dl class="keys">
          {Object.entries(KEYS).map(([key, does]) => [
            <dt>
              <kbd>{key}</kbd>
            </dt>,
            <dd>{does}</dd>,
          ])}
        </dl>
      )}
    </Layout>
  );
}
