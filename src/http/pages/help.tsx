import type { SamplePatch } from '../../archive/search/sample.ts';
import type { Links } from '../links.ts';
import { examplesFor, TERMS, type Example } from './help-examples.ts';
import { Layout } from './layout.tsx';

/** With `links`, each query leads to its results. */
function Queries({ examples, links }: { examples: Example[]; links?: Links }) {
  return (
    <dl class="syntax">
      {examples.map(([q, meaning]) => (
        <>
          <dt>
            {links ? (
              <a href={links.search({ q, sort: 'date' })} rel="nofollow">
                <code>{q}</code>
              </a>
            ) : (
              <code>{q}</code>
            )}
          </dt>
          <dd>{meaning}</dd>
        </>
      ))}
    </dl>
  );
}

export function helpPage(links: Links, origin: string, sample: SamplePatch | null) {
  return (
    <Layout title="Search syntax" links={links}>
      <h1>Search syntax</h1>
      <p>
        Type what you remember, or paste an error, to get the discussions that match best. Narrow them with a
        phrase in quotation marks, or a prefix with its value right after the colon, as in{' '}
        <code>from:ada</code>. You can also paste a subject, a Message-ID, a commit id or the URL of a mail in
        any archive.
      </p>
      {sample && (
        <>
          <h2>Exact searches on this list</h2>
          <Queries examples={examplesFor(sample)} links={links} />
        </>
      )}
      <h2>More terms</h2>
      <Queries examples={TERMS} />
      <h2>With b4 and lei</h2>
      <pre class="command">
        {[
          `git config b4.midmask ${origin}${links.root}%s`,
          `git config b4.linkmask ${origin}${links.root}%s`,
          `git config b4.searchmask '${origin}${links.root}?x=m&t=1&q=%s'`,
          `lei q -O ${origin}${links.root} 'dfn:main.c AND rt:2.weeks.ago..'`,
        ].join('\n')}
      </pre>
    </Layout>
  );
}
