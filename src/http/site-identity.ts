// What every page says of the site. Like the base path, it travels with each read to the process that renders the page.
import { AsyncLocalStorage } from 'node:async_hooks';
import type { Settings } from '../settings/settings.ts';

export type SiteIdentity = Partial<Pick<Settings, 'siteName' | 'privacyUrl' | 'isPrivate'>> & {
  sendsMail?: boolean;
};

const current = new AsyncLocalStorage<SiteIdentity>();

/** A site that sets none of this is spared the cost of tracking it. */
export function asSite<Result>(site: SiteIdentity | undefined, run: () => Result): Result {
  const { siteName, privacyUrl, isPrivate, sendsMail } = site ?? {};
  return siteName || privacyUrl || isPrivate || sendsMail
    ? current.run({ siteName, privacyUrl, isPrivate, sendsMail }, run)
    : run();
}

export const currentSite = () => current.getStore();
