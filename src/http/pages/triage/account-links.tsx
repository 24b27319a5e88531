import { pathTo } from '../../base-path.ts';
import type { Links } from '../../links.ts';
import { PATHS, useViewer } from './viewer.ts';

export function AccountLinks({ links }: { links: Links }) {
  const viewer = useViewer();
  return (
    <nav class="account" aria-label="Account">
      {viewer ? (
        <>
          {viewer.hasToken && <a href={links.mine}>Mine</a>}
          {viewer.canModerate && <a href={pathTo(PATHS.moderation)}>Moderate</a>}
          <a href={pathTo(PATHS.account)}>
            <bdi>{viewer.hasToken ? viewer.name : viewer.email}</bdi>
          </a>
        </>
      ) : (
        <a href={pathTo(PATHS.signIn)} rel="nofollow">
          Sign in
        </a>
      )}
    </nav>
  );
}

export function TriageScript() {
  return useViewer()?.canTriage ? <script type="module" src={pathTo('/static/triage.js')} /> : null;
}
