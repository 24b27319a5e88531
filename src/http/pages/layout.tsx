import type { ComponentChildren } from 'preact';
import { pathTo } from '../base-path.ts';
import { ALL_LISTS, API_DOCS, type Links } from '../links.ts';
import { currentSite } from '../site-identity.ts';
import { AccountLinks, TriageScript } from './triage/account-links.tsx';
import { DoneNotice } from './triage/history.tsx';

export const SEARCH_FORM = 'search';

interface LayoutProps {
  title: string;
  links: Links;
  q?: string;
  /** By default, the feed of the query or else of the list. */
  feed?: string;
  children: ComponentChildren;
}

export function Layout({
  title,
  links,
  q = '',
  feed = q ? links.search({ q, x: 'A' }) : links.feed,
  children,
}: LayoutProps) {
  const { siteName = 'patchtrail', privacyUrl } = currentSite() ?? {};
  const listName = links.list === ALL_LISTS ? 'all lists' : links.list;
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`${title} · ${siteName}`}</title>
        <link rel="stylesheet" href={pathTo('/static/style.css')} />
        <link rel="icon" href={pathTo('/static/icon.svg')} />
        <link rel="alternate" type="application/atom+xml" href={feed} />
        <TriageScript />
      </head>
      <body>
        <a class="skip" href="#content">
          Skip to the content
        </a>
        <header class="site">
          <nav aria-label="Site">
            <a class="brand" href={pathTo('/')}>
              {siteName}
            </a>
            <a href={links.root}>{listName}</a>
          </nav>
          <form id={SEARCH_FORM} action={links.root} role="search">
            <input
              type="search"
              name="q"
              value={q}
              placeholder={`Search ${listName}`}
              aria-label="Search"
              autocapitalize="off"
              spellcheck={false}
            />
            <button>Search</button>
            <a href={links.help}>Syntax</a>
          </form>
          <AccountLinks links={links} />
        </header>
        <main id="content">
          <DoneNotice />
          {children}
        </main>
        <footer class="site">
          Times are in UTC · <a href={feed}>Atom feed</a> · <a href={pathTo(API_DOCS)}>API</a>
          {privacyUrl && [' · ', <a href={privacyUrl}>Privacy</a>]}
        </footer>
      </body>
    </html>
  );
}
