// Reads the addresses that Mailman's archives give their pages.

/** `name` is the list's name in pipermail, or its address in HyperKitty. Without a volume or month, it is the list's index. */
export type OldLink =
  | { site: 'pipermail'; name: string; volume?: string | undefined; number?: number | undefined }
  | { site: 'hyperkitty'; name: string; period?: string | undefined; hash?: string; isThread?: boolean };

const VOLUME = String.raw`\d{4}(?:q[1-4]|-[^/.]{3,80})?|(?:Week-of-Mon-)?\d{8}`;
/** Sites keep pipermail under many names, so a page is known by its own. */
const PIPERMAIL_PAGE = new RegExp(
  String.raw`/([^/]+)/(${VOLUME})/(?:(\d{6,9})|thread|subject|author|date|index)\.html$`,
);
const PIPERMAIL_FOLDER = new RegExp(
  String.raw`/(?:pipermail|mailman/private)/([^/]+)(?:/(${VOLUME}))?(?:/|/index\.html)?$`,
);
const HYPERKITTY_PAGE =
  /\/list\/([^/@]+@[^/]+)(?:\/(message|thread)\/([a-z2-7]{32})|\/(\d{4})\/(\d\d?)(?:\/(\d\d?))?|\/latest)?\/?$/i;
const HASH = /^[A-Z2-7]{32}$/;
const MAX_PATH_LENGTH = 1000;

function decode(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

/** `fragment` names one mail on the page of a thread. */
export function readOldLink(encodedPath: string, fragment = ''): OldLink | null {
  const path = decode(encodedPath);
  if (path.length > MAX_PATH_LENGTH || path.includes('\0')) return null;
  const [, name, volume, number] = PIPERMAIL_PAGE.exec(path) ?? PIPERMAIL_FOLDER.exec(path) ?? [];
  if (name)
    return {
      site: 'pipermail',
      name: name.toLowerCase(),
      volume,
      number: number ? Number(number) : undefined,
    };
  const [, address, view, hash, ...date] = HYPERKITTY_PAGE.exec(path) ?? [];
  if (!address) return null;
  const list = { site: 'hyperkitty', name: address.toLowerCase() } as const;
  if (hash && HASH.test(fragment)) return { ...list, hash: fragment };
  if (hash) return { ...list, hash: hash.toUpperCase(), isThread: view === 'thread' };
  const parts = date.flatMap((part) => (part ? part.padStart(2, '0') : []));
  return { ...list, period: parts.join('-') || undefined };
}
