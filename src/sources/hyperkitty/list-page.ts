// Reads a list's page in HyperKitty. Only its links are used, so any language and theme will do.
import { min } from 'd3-array';
import { readLinks } from '../web/links.ts';

/** Every page and export of a list lies under this. */
const LIST_PATH = /^(.*?\/)(?:api\/)?(list\/[^/]+(?:@|%40)[^/]+)(?:\/|$)/;
const MONTH_LINK = /\/list\/[^/]+\/(\d{4})\/(0?[1-9]|1[0-2])\/$/;
const OWN_LINK = /\/list\/[^/]+\/(?:latest$|export\/|feed\/$|message\/new$)/;

/** The page of the list that a URL would belong to, if it were HyperKitty's. */
export function listPageOf({ origin, pathname }: URL): URL | null {
  const [, prefix, list] = LIST_PATH.exec(pathname) ?? [];
  return list ? new URL(`${origin}${prefix}${list.replace('%40', '@')}/`) : null;
}

/** Returns null if the page is not a list's. `first` is the start of its oldest month, unless it has no mail. */
export function readListPage(html: string): { first: number | undefined } | null {
  const hrefs = readLinks(html).map(({ href }) => href);
  const first = min(hrefs, (href) => {
    const [, year, month] = MONTH_LINK.exec(href) ?? [];
    return year ? Date.UTC(Number(year), Number(month) - 1) : undefined;
  });
  return first !== undefined || hrefs.some((href) => OWN_LINK.test(href)) ? { first } : null;
}
