import type { BundleRecord } from '../../archive/bundles/read.ts';
import { formatCount } from '../../archive/phrases/count.ts';
import type { Summary } from '../../archive/read/records.ts';
import { pathTo } from '../base-path.ts';
import { ALL_LISTS, API_DOCS, type Links } from '../links.ts';
import { Badge, DateTime } from './components.tsx';
import { Layout } from './layout.tsx';
import { Results } from './results.tsx';
import type { Site } from '../origin.ts';

function Byline({ bundle }: { bundle: BundleRecord }) {
  return (
    <>
      {formatCount(bundle.patches.length, 'patch', 'patches')} · <bdi>{bundle.owner}</bdi> ·{' '}
      <DateTime date={bundle.created} />
    </>
  );
}

export function bundlesPage(links: Links, bundles: BundleRecord[]) {
  return (
    <Layout title="Bundles" links={links}>
      <h1>Bundles</h1>
      {bundles.length === 0 && (
        <p>
          There are no bundles to show. A bundle is a named, ordered set of patches with one mbox. Make one
          with <code>git pw bundle create</code> or through <a href={pathTo(API_DOCS)}>the API</a>.
        </p>
      )}
      <ol class="rows">
        {bundles.map((bundle) => (
          <li>
            <a class="title" href={links.bundle(bundle.id)}>
              <bdi>{bundle.name}</bdi>
            </a>
            <span class="marks">{!bundle.public && <Badge>private</Badge>}</span>
            <span class="byline">
              <Byline bundle={bundle} />
              {links.list === ALL_LISTS && ` · ${bundle.list}`}
            </span>
          </li>
        ))}
      </ol>
    </Layout>
  );
}

export function bundlePage(
  links: Links,
  { origin, isPrivate }: Site,
  bundle: BundleRecord,
  patches: Summary[],
) {
  const mbox = links.bundleMbox(bundle.id);
  const signIn = bundle.public && !isPrivate ? '' : '-H "Authorization: Bearer $TOKEN" ';
  return (
    <Layout title={bundle.name} links={links}>
      <h1>
        <bdi>{bundle.name}</bdi> {!bundle.public && <Badge>private</Badge>}
      </h1>
      <p class="meta">
        <Byline bundle={bundle} /> · <a href={links.bundles}>All bundles</a>
      </p>
      <Results items={patches.map((patch) => ({ ...patch, snippet: null }))} links={links} />
      {patches.length > 0 && (
        <section>
          <h2>Apply it</h2>
          <p>
            <a href={mbox}>The mbox</a> holds the patches in this order, with their reviews.
          </p>
          <pre class="command">{`curl -fsS ${signIn}${origin}${mbox} | git am`}</pre>
        </section>
      )}
    </Layout>
  );
}
