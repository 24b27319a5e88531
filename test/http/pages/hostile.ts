import { Readable } from 'node:stream';
import FeedParser from 'feedparser';
import { ODD_ID } from '../../support/hostile.ts';

const HOSTILE = `/dev/${encodeURIComponent(ODD_ID)}/`;
const EVERY_PAGE = [
  '/',
  '/dev/',
  '/dev/?view=all',
  '/dev/?view=activity',
  '/dev/?q=hostile',
  '/dev/?q=hostile&sort=date',
  '/dev/?view=discussions',
  `/dev/?q=${encodeURIComponent('file:"><script>document.title=1</script>"')}`,
  `/dev/?q=${encodeURIComponent('"><script>document.title="taken"</script>')}`,
  '/dev/_/help',
  HOSTILE,
  `${HOSTILE}T/`,
  `${HOSTILE}series/`,
  '/dev/html@example.org/',
  '/dev/_/people/eve@example.org',
  '/dev/%3Cimg%20src=x%3E/',
];

export function hostileMailTests(site, visit) {
  test.each(EVERY_PAGE)('stays text, and fits a phone: %s', async (path) => {
    const page = await visit(path, 'phoneWithoutPolicy');
    const found = await page.evaluate(() => ({
      injected: document.querySelectorAll(
        'script, img, b, i:not([class]), u, [onmouseover], a[href^="javascript"]',
      ).length,
      title: document.title,
      html: document.documentElement.outerHTML,
      width: document.documentElement.scrollWidth,
    }));
    expect(found.injected).toBe(0);
    expect(found.title).not.toBe('taken');
    expect(found.html).not.toMatch(/[\x1b\u202e]/);
    expect(found.width).toBeLessThanOrEqual(320);
    expect((await site.get(path)).headers.get('content-security-policy')).toMatch(/^default-src 'none'/);
  });

  test.each(['/dev/new.atom', '/all/?q=hostile&x=A'])('a browser and a feed parser read %s', async (path) => {
    const xml = await (await site.get(path)).text();
    const page = await visit('/', 'scripted');
    const titles = await page.evaluate(
      (text) =>
        [
          ...new DOMParser().parseFromString(text, 'text/xml').querySelectorAll('parsererror, entry > title'),
        ].map(({ textContent }) => textContent),
      xml,
    );
    expect(titles.slice(0, 2)).toEqual(['hostile HTML', expect.stringContaining('hostile ]]> <script>')]);

    const entries = [];
    await new Promise((resolve, reject) =>
      Readable.from([xml])
        .pipe(new FeedParser({ strict: true }))
        .on('data', (entry) => entries.push(entry))
        .on('end', resolve)
        .on('error', reject),
    );
    expect(entries[0]).toMatchObject({
      title: 'hostile HTML',
      link: expect.stringContaining('/html@example.org/'),
      meta: { '#type': 'atom' },
    });
    expect(entries).toHaveLength(xml.split('<entry>').length - 1);
  });
}
