import type { ListProfile } from '../../archive/read/lists.ts';
import type { Links } from '../links.ts';
import { Layout } from './layout.tsx';

interface AboutProps {
  profile: ListProfile;
  links: Links;
  class?: string;
}

/** A list's description, and the ways to take part in it. */
export function AboutList({ profile, links, class: style = 'meta' }: AboutProps) {
  const { description, address, subscribe, clonable } = profile;
  const parts = [
    description && <bdi>{description}</bdi>,
    address && (
      <>
        Post to <a href={`mailto:${address}`}>{address}</a>
      </>
    ),
    subscribe && <a href={subscribe}>Subscribe</a>,
    clonable && <a href={`${links.root}_/clone`}>Clone</a>,
  ].filter(Boolean);
  if (parts.length === 0) return null;
  return <div class={style}>{parts.flatMap((part, at) => (at > 0 ? [' · ', part] : part))}</div>;
}

/** `url` is the list's own. */
export function clonePage(links: Links, url: string, epochs: number[]) {
  const { list } = links;
  return (
    <Layout title={`Clone ${list}`} links={links}>
      <h1>Clone {list}</h1>
      <p>This list is served as a public-inbox, so you can keep all its mail and stay up to date.</p>
      <h2>With public-inbox</h2>
      <pre class="command">{`public-inbox-clone ${url} ${list}\npublic-inbox-fetch -C ${list}`}</pre>
      <h2>With lei</h2>
      <pre class="command">{`lei add-external --mirror ${url} ${list}`}</pre>
      <h2>With patchtrail</h2>
      <pre class="command">{`patchtrail follow add --list ${list} ${url}\npatchtrail follow sync`}</pre>
      <h2>With git</h2>
      <p>The mail is split into epochs of about 1 GB. The one with the highest number has the newest.</p>
      <pre class="command">
        {epochs.map((number) => `git clone --mirror ${url}git/${number}.git ${list}/git/${number}.git\n`)}
      </pre>
    </Layout>
  );
}
