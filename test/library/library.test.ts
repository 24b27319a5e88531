import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { assembleSeries, parseMail, UnreadableMail } from '../../src/library/index.ts';
import { patchtrail } from '../support/cli.ts';
import { mail, mbox, patchBody, series, TOO_DEEP } from '../support/mail.ts';
import { EXAMPLE_MBOX, useSite } from '../support/site.ts';

const PATCH = mail({ id: 'a@example.org', subject: '[PATCH] port: zähle', body: patchBody() });
const ids = (mails) => mails.map(({ messageId }) => messageId.split('@')[0]);

describe('parseMail', () => {
  let printed;
  beforeAll(async () => {
    printed = JSON.parse((await patchtrail(['parse', '-'], { input: PATCH })).stdout);
  });

  test.each([
    ['a Buffer', PATCH],
    ['a string', PATCH.toString()],
    ['a view into a larger array', new Uint8Array([0, ...PATCH, 0]).subarray(1, -1)],
    ['a byte-order mark', `\ufeff${PATCH.toString()}`],
    ['a leading From line', mbox([PATCH])],
    ['CRLF', PATCH.toString().replaceAll('\n', '\r\n')],
    ['gzip', gzipSync(PATCH)],
  ])('gives what parse prints, for %s', async (_, input) => {
    expect(await parseMail(input)).toEqual(printed);
  });

  test.each([
    ['nothing', '', /empty/],
    ['text that is not mail', 'Hello.\n', /mail header/],
    ['several mails', mbox(series('port')), /expected one mail/],
    ['a mail over a limit', mail({ id: 'a@example.org', ...TOO_DEEP }), /nested/],
    ['gzip that is cut short', gzipSync(PATCH).subarray(0, 40), /end of file/],
  ])('refuses %s, and names the cause', async (_, input, cause) => {
    await expect(parseMail(input)).rejects.toThrow(UnreadableMail);
    await expect(parseMail(input)).rejects.toThrow(cause);
  });

  test('refuses an argument of another type', async () => {
    await expect(parseMail(new ArrayBuffer(1) as any)).rejects.toThrow(/or a string, got ArrayBuffer/);
  });
});

describe('assembleSeries', () => {
  const site = useSite();

  test('agrees with the archive on every series of the example list', async () => {
    const outlineMail = ({ messageId, position, series, reviews }) => ({
      messageId,
      position: position ?? series.position,
      reviews,
    });
    const shared = ['key', 'title', 'prefixes', 'from', 'date', 'version', 'total', 'complete', 'missing'];
    const outline = (series: any) => ({
      ...Object.fromEntries(shared.map((field) => [field, series[field]])),
      cover: series.cover && outlineMail(series.cover),
      patches: series.patches.map(outlineMail),
      replaced: series.replaced.map(outlineMail),
    });
    const { items } = await site.json('/series?q=is:series');
    const assembled = await assembleSeries(readFileSync(EXAMPLE_MBOX));
    expect(assembled.length).toBeGreaterThan(3);
    expect(assembled.map(outline)).toMatchObject(items.toReversed().map(outline));
    expect(JSON.parse(JSON.stringify(assembled))).toEqual(assembled);
  });

  test('orders the patches, names the missing ones and counts a repeated mail once', async () => {
    const [cover, first, , third] = series('port', { count: 3, version: 2 });
    const [assembled, ...others] = await assembleSeries([third, cover, first, third]);
    expect(others).toEqual([]);
    expect(assembled).toMatchObject({ version: 2, total: 3, complete: false, missing: [2] });
    expect(ids([assembled.cover, ...assembled.patches])).toEqual(['port-v2-0', 'port-v2-1', 'port-v2-3']);
  });

  test('rejects an unreadable mail, or reports it and goes on', async () => {
    const inputs = [PATCH, mbox([mail({ id: 'deep@example.org', ...TOO_DEEP }), ...series('port')])];
    await expect(assembleSeries(inputs)).rejects.toThrow(/input 2, mail 1: .*nested/);
    const errors = [];
    expect(await assembleSeries(inputs, { onUnreadable: (error) => errors.push(error) })).toHaveLength(2);
    expect(errors).toEqual([expect.any(UnreadableMail)]);
  });
});
