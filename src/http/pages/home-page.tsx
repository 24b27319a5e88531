import { formatCount } from '../../archive/phrases/count.ts';
import type { summariseLists } from '../../archive/read/lists.ts';
import { ALL_LISTS, linksOf } from '../links.ts';
import { DateTime } from './components.tsx';
import { Layout } from './layout.tsx';
import { AboutList } from './list-profile.tsx';

export function homePage(lists: Awaited<ReturnType<typeof summariseLists>>) {
  return (
    <Layout title="Lists" links={linksOf(ALL_LISTS)}>
      <h1>Lists</h1>
      {lists.length === 0 && (
        <>
          <p>The archive is empty. Import old mail, or restart the daemon with a mailbox to follow:</p>
          <pre class="command">
            {
              'patchtrail import --list NAME archive.mbox.gz\nIMAP_URL=imaps://user@mail.example.org/INBOX IMAP_PASSWORD=... PATCHTRAIL_LIST=NAME patchtrail run'
            }
          </pre>
          <p>
            If a mailbox is set already, <code>patchtrail status</code> shows what was skipped and why.
          </p>
        </>
      )}
      <ol class="rows">
        {lists.map(({ name, messages, patches, first, last, ...profile }) => (
          <li>
            <a class="title" href={linksOf(name).root}>
              {name}
            </a>
            <span class="byline">
              {formatCount(messages, 'mail')}, {formatCount(patches, 'patch', 'patches')}
              {first && (
                <>
                  {' '}
                  · <DateTime date={first} /> to <DateTime date={last} />
                </>
              )}
            </span>
            <AboutList class="byline" profile={profile} links={linksOf(name)} />
          </li>
        ))}
      </ol>
    </Layout>
  );
}
