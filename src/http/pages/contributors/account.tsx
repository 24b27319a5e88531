import type { listAddresses } from '../../../archive/contributors/addresses.ts';
import { WATCH_LIMITS, type Contributor } from '../../../archive/contributors/watches.ts';
import { ownWorkQuery } from '../../../archive/read/people.ts';
import type { Titles } from '../../../archive/read/titles.ts';
import { ALL_LISTS, linksOf } from '../../links.ts';
import { Choice, PostForm } from '../triage/forms.tsx';
import { PATHS } from '../triage/viewer.ts';
import { StopButton, WatchButtons } from './forms.tsx';

export type Addresses = Awaited<ReturnType<typeof listAddresses>>;

const KINDS = [
  ['path', 'New series that touch a path'],
  ['search', 'New mail that matches a search'],
];

interface Props {
  contributor: Contributor;
  addresses: Addresses;
  titles: Titles;
}

export function ContributorAccount({ contributor: { address: own, watches }, addresses, titles }: Props) {
  const links = linksOf(ALL_LISTS);
  const q = ownWorkQuery(addresses.map(({ address }) => address));
  return (
    <>
      <p class="actions">
        <a href={links.search({ view: 'queue', q })}>Your open series</a>
        <a href={links.search({ view: 'all', q })}>All your series</a>
      </p>
      <h2>What you watch</h2>
      <ul class="plain history">
        {watches.map(({ id, series, query, format }) => {
          const what = series ? titles.get(series) || series : (query ?? '');
          return (
            <li>
              <a href={series ? links.mail(series) : links.search({ q: what })}>{what}</a>{' '}
              <span class="quiet">by {format === 'mail' ? 'mail' : 'daily digest'}</span>{' '}
              <StopButton id={id} what={what} />
            </li>
          );
        })}
      </ul>
      <PostForm action={PATHS.watch} class="triage" aria-label="Watch a path or a search">
        <Choice label="Tell me of" name="kind" options={KINDS} />
        <input
          name="what"
          placeholder="Path or search"
          aria-label="Path or search"
          maxLength={WATCH_LIMITS.queryLength}
          autocapitalize="off"
          required
        />
        <WatchButtons label="Watch" />
      </PostForm>
      <p class="quiet">
        To watch a series, open its page. You can have {WATCH_LIMITS.perPerson} watches, and each mail has a
        link to stop its watch.
      </p>
      <h2>Your addresses</h2>
      <ul class="plain history">
        {addresses.map(({ address, isTied }) => (
          <li>
            {address}{' '}
            {isTied && address !== own && (
              <PostForm action={PATHS.untie} class="inline">
                <button name="email" value={address} aria-label={`Remove ${address}`}>
                  Remove
                </button>
              </PostForm>
            )}
          </li>
        ))}
      </ul>
      <PostForm action={PATHS.tie} class="triage sign-in" aria-label="Add an address">
        <label for="email">Another address</label>
        <input id="email" type="email" name="email" autocomplete="email" required />
        <button>Add</button>
      </PostForm>
      <p class="quiet">Anyone can then see that these addresses are one person's.</p>
    </>
  );
}
