// Reads the page on which Mailman 2 lists a list's volumes. Only its links are used, so any language will do.
import { periodOf } from '../../mail/pipermail.ts';
import { readLinks } from '../web/links.ts';

/** A file with the mail of one year, quarter, month, week or day. */
export interface Volume {
  name: string;
  /** The file that the index links to. */
  file: string;
  /** What the index says of the file. It holds the size, and so changes when the file grows enough. */
  label: string;
  start: number;
  end: number;
}

const VOLUME_LINK = /^(.*\/)?(([^/]+)\.txt(?:\.gz)?)$/;
/** This is more than any month has. */
export const MONTH_MS = 32 * 24 * 3_600_000;
const MAX_LABEL_LENGTH = 80;

export function toVolume(link: string, label: string): Volume | null {
  const [, , file, name] = VOLUME_LINK.exec(link) ?? [];
  const period = name ? periodOf(name) : null;
  return file && name && period ? { name, file, label, start: period[0], end: period[1] } : null;
}

/** Returns the volumes, oldest first, or null if the page is not pipermail's index. */
export function readIndex(html: string): Volume[] | null {
  const links = readLinks(html);
  const hrefs = new Set(links.map(({ href }) => href));
  const volumes = new Map<string, Volume>();
  for (const { href, text } of links.toReversed()) {
    const volume = toVolume(href, text.replace(/\s+/g, ' ').trim().slice(0, MAX_LABEL_LENGTH));
    if (!volume) continue;
    // Any page can link to some site's file. An index has the volume's threads beside it.
    const folder = href.slice(0, -volume.file.length);
    if (folder === '' || folder === './' || hrefs.has(`${folder}${volume.name}/thread.html`))
      volumes.set(volume.name, volume);
  }
  // The index of a list without mail has one link, to the list's own page.
  if (volumes.size === 0) return hrefs.size === 1 && /\/listinfo\/[^/]+$/.test([...hrefs].join()) ? [] : null;
  const listed = [...volumes.values()];
  const isTranslated = listed.some(({ name, start, end }) => name[4] === '-' && end - start > MONTH_MS);
  return isTranslated ? listed : listed.sort((a, b) => a.start - b.start);
}

export function isPipermailIndex(html: string): boolean {
  return readIndex(html) !== null;
}
