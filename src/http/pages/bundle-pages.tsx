import type { ComponentChildren } from 'preact';
import { isInCharge, type BundleSummary } from '../../archive/bundles/read.ts';
import { formatCount } from '../../archive/phrases/count.ts';
import type { Summary } from '../../archive/read/records.ts';
import { mayWriteOn } from '../../archive/tracking/action.ts';
import { ALL_LISTS, linksOf, type Links } from '../links.ts';
import type { Site } from '../origin.ts';
import {
  ArrangeForm,
  Arrows,
  BundleSettings,
  ChooseForm,
  CreateForm,
  type BundleValues,
} from './bundle-forms.tsx';
import { Badge, DateTime, NO_SUBJECT, Pager, PatchBadges, PersonLink, toSentence } from './components.tsx';
import { Layout } from './layout.tsx';
import { Results } from './results.tsx';
import { RowCheckbox, useMayTriage, WhyNoForm } from './triage/forms.tsx';
import { Delegate } from './triage/panel.tsx';
import { useViewer } from './triage/viewer.ts';

export const PATCHES_PER_PAGE = 100;

export const pageOf = (position: number) => Math.max(1, Math.ceil(position / PATCHES_PER_PAGE));

export const bundleLink = ({ id, list }: { id: number; list: string }, page = 1) =>
  linksOf(list).bundle(id) + (page > 1 ? `?page=${page}` : '');

function Byline({ bundle }: { bundle: BundleSummary }) {
  return (
    <>
      {formatCount(bundle.patchCount, 'patch', 'patches')} · <bdi>{bundle.owner}</bdi> ·{' '}
      <DateTime date={bundle.created} />
    </>
  );
}

function NewBundle({ lists }: { lists: string[] }) {
  const viewer = useViewer();
  if (!viewer?.hasToken) return <p>Sign in{viewer && ' with a token'} to make one.</p>;
  const own = viewer.canTriage ? lists.filter((list) => mayWriteOn(viewer, [list])) : [];
  return own.length > 0 ? (
    <CreateForm values={{}} lists={own} />
  ) : (
    <WhyNoForm lists={lists} to="make a bundle here" />
  );
}

/** `lists` are those that the page is about. */
export function bundlesPage(links: Links, bundles: BundleSummary[], lists: string[]) {
  return (
    <Layout title="Bundles" links={links}>
      <h1>Bundles</h1>
      <p>
        {bundles.length === 0 && 'There are no bundles to show. '}A bundle is a named, ordered set of patches
        with one mbox.
      </p>
      <NewBundle lists={lists} />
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

interface BundleProps {
  bundle: BundleSummary;
  page: number;
  /** Those on this page. */
  patches: Summary[];
  patchesHash: string;
}

function useMayChange(bundle: BundleSummary): boolean {
  const viewer = useViewer();
  return useMayTriage([bundle.list]) && viewer !== null && isInCharge(viewer, bundle);
}

function Patches({ bundle, page, patches }: BundleProps) {
  const [links, mayChange] = [linksOf(bundle.list), useMayChange(bundle)];
  const { patchCount } = bundle;
  if (patchCount === 0)
    return (
      <p>
        This bundle is empty.{' '}
        {mayChange && (
          <>
            Press “Add to bundle…” on a patch, on a series, or over the checked rows of{' '}
            <a href={links.root}>the queue</a> or a search.
          </>
        )}
      </p>
    );
  const rows = patches.map((patch, at) => {
    const { messageId, delegate } = patch;
    const [title, position] = [patch.subject ?? NO_SUBJECT, (page - 1) * PATCHES_PER_PAGE + at + 1];
    return (
      <li>
        {mayChange && <RowCheckbox of="mail" id={messageId} title={title} />}
        <span class="title">
          <span class="quiet">{position}.</span> <a href={links.mail(messageId)}>{title}</a>
        </span>
        <PatchBadges mail={patch} />
        <span class="byline">
          <PersonLink person={patch.from} links={links} /> · <DateTime date={patch.date} />
          {delegate && [' · ', <Delegate delegate={delegate} links={links} />]}
        </span>
        {mayChange && <Arrows {...{ messageId, title, position, patchCount }} />}
      </li>
    );
  });
  const lastPage = pageOf(patchCount);
  return (
    <>
      {mayChange && <ArrangeForm bundle={bundle} />}
      <ol class="rows bundle">{rows}</ol>
      <Pager
        previous={page > 1 ? bundleLink(bundle, page - 1) : null}
        next={page < lastPage ? bundleLink(bundle, page + 1) : null}
      />
      {lastPage > 2 && (
        <nav class="chips" aria-label="Positions">
          {Array.from({ length: lastPage }, (_, at) => (
            <a href={bundleLink(bundle, at + 1)} aria-current={at + 1 === page ? 'page' : undefined}>
              {at * PATCHES_PER_PAGE + 1}–{Math.min(patchCount, (at + 1) * PATCHES_PER_PAGE)}
            </a>
          ))}
        </nav>
      )}
    </>
  );
}

function Settings({ bundle, patchesHash }: BundleProps) {
  const viewer = useViewer();
  if (useMayChange(bundle)) return <BundleSettings bundle={bundle} patchesHash={patchesHash} />;
  if (!viewer) return null;
  if (isInCharge(viewer, bundle)) return <WhyNoForm lists={[bundle.list]} to="change this bundle" />;
  return (
    <p class="quiet no-form">
      You cannot change this bundle, because it belongs to <bdi>{bundle.owner}</bdi>.
    </p>
  );
}

export function bundlePage({ origin, isPrivate }: Site, props: BundleProps) {
  const { bundle } = props;
  const links = linksOf(bundle.list);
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
      <Patches {...props} />
      {bundle.patchCount > 0 && (
        <section>
          <h2>Apply it</h2>
          <p>
            <a href={mbox}>The mbox</a> holds the patches in this order, with their reviews.
          </p>
          <pre class="command">{`curl -fsS ${signIn}${origin}${mbox} | git am`}</pre>
        </section>
      )}
      <Settings {...props} />
    </Layout>
  );
}

function Problem({ error }: { error?: Error }) {
  return error ? (
    <p class="notice" role="alert">
      {toSentence(error.message)}
    </p>
  ) : null;
}

interface ChoiceProps {
  values: BundleValues;
  lists: string[];
  bundles: BundleSummary[];
  /** The first of those to add. */
  patches: Summary[];
  patchCount: number;
  /** Why the last attempt was refused. */
  error?: Error;
}

/** Asks which bundle the chosen patches go to. */
export function chooseBundlePage({ values, lists, bundles, patches, patchCount, error }: ChoiceProps) {
  const links = linksOf(lists.length > 1 ? ALL_LISTS : (lists[0] ?? ALL_LISTS));
  const title = `Add ${formatCount(patchCount, 'patch', 'patches')} to a bundle`;
  return (
    <Layout title={title} links={links}>
      <h1>{title}</h1>
      <Problem error={error} />
      {bundles.length > 0 && <ChooseForm values={values} bundles={bundles} />}
      <CreateForm values={values} lists={lists} />
      <p>
        <a href={values.back}>Go back</a>
      </p>
      <Results items={patches.map((patch) => ({ ...patch, snippet: null }))} links={links} />
      {patchCount > patches.length && <p class="quiet">and {patchCount - patches.length} more</p>}
    </Layout>
  );
}

export function bundleRefusalPage(error: Error, back: string, form: ComponentChildren) {
  return (
    <Layout title="Nothing was changed" links={linksOf(ALL_LISTS)}>
      <h1>Nothing was changed</h1>
      <Problem error={error} />
      {form}
      <p>
        <a href={back}>Go back</a>
      </p>
    </Layout>
  );
}
