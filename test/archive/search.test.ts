import fc from 'fast-check';
import { addWebhook } from '../../src/archive/notifications/webhooks.ts';
import { replaceAliases } from '../../src/archive/people/aliases.ts';
import { describePerson } from '../../src/archive/read/people.ts';
import { search } from '../../src/archive/search/search.ts';
import { readQueueOverview } from '../../src/archive/search/queue-overview.ts';
import { inTransaction } from '../../src/archive/transaction.ts';
import { FIELDS } from '../../src/query/fields.ts';
import { QueryError } from '../../src/query/tree.ts';
import { openArchive, useArchive } from '../support/archive.ts';
import { diff, mail, patchBody, series } from '../support/mail.ts';

const MAILS = [
  mail({
    id: 'rename@example.org',
    subject: '[PATCH] opensm: fix [foo] (bar)',
    from: 'José Müller <jose@example.org>',
    date: 'Sun, 1 Mar 2020 10:00:00 +0000',
    headers: { To: 'tom@example.org', Cc: 'Cleo <cleo@example.org>', 'List-Id': '<dev.lists.example.org>' },
    body: `Fixes: 841991c4aaaa ("old")\nChange-Id: I1234\n${patchBody(
      diff('opensm/main.c', 'n = redir_tbl_size;', 'n = p_mon_node->num_ports;'),
      'José Müller <jose@example.org>',
    )}`,
  }),
  mail({
    id: 'review@example.org',
    subject: 'Re: [PATCH] opensm: fix [foo] (bar)',
    from: 'Bo <bo@example.org>',
    parents: ['rename@example.org'],
    body: '> quotation redir_tbl_size\n\nSplendid work.\nReviewed-by: Bo <bo@example.org>\n',
  }),
  mail({
    id: 'second@example.org',
    subject: '[PATCH v2 1/2] libfoo: plug a leak',
    date: 'Wed, 1 Apr 2020 10:00:00 +0000',
    body: patchBody(diff('lib/opensm.h', 'keep(it);', 'kfree(it);')).replace('1111111', 'abcdef0'),
  }),
  mail({
    id: 'log@example.org',
    subject: 'A log 日本語',
    date: 'Fri, 1 May 2020 10:00:00 +0000',
    headers: { 'Content-Type': 'multipart/mixed; boundary=b' },
    body: '--b\n\nSee the leak.\n--b\nContent-Type: application/gzip\nContent-Disposition: attachment; filename=dmesg.gz\n\nx\n--b--\n',
  }),
];

let archive;
beforeAll(async () => {
  archive = await openArchive();
  await archive.add(MAILS.slice(0, 3));
  await archive.add(MAILS.slice(3), 'users');
});
afterAll(() => archive.close());

const names = (ids) => ids.map((id) => id.split('@')[0]).join(' ');

test.each([
  ['', 'log second review rename'],
  ['redir_tbl_size', 'review rename'],
  ['redir_tbl', ''],
  ['redir_tbl*', 'review rename'],
  ['p_mon_node->num_ports', 'rename'],
  ['opensm/main.c', 'rename'],
  ['file:opensm/*.c', 'rename'],
  ['file:lib/open*.h', 'second'],
  ['file:lib/*.c', ''],
  ['file:^opensm', 'rename'],
  ['file:./opensm', 'rename'],
  ['file:^lib/*.h', 'second'],
  ['file:^main.c', ''],
  ['https://lore.example.org/dev/second%40example.org/T/#u', 'second'],
  ['opensm: fix [foo] (bar)', 'review rename'],
  ['JOSE muller', 'rename'],
  ['日本', 'log'],
  ['"splendid work"', 'review'],
  ['"work splendid"', ''],
  ['"change-id: I1234"', 'rename'],
  ['nq:"change-id:I1234"', 'rename'],
  ['leak -s:libfoo', 'log'],
  ['NOT leak', 'review rename'],
  ['(splendid OR kfree) AND NOT is:reply', 'second'],
  ['s:leak', 'second'],
  ['b:leak', 'log'],
  ['bs:leak', 'log second'],
  ['f:bo@example.org', 'review'],
  ['t:tom', 'rename'],
  ['t:cleo', ''],
  ['c:cleo tc:tom a:jose', 'rename'],
  ['m:second', 'second'],
  ['mid:second@example.org', 'second'],
  ['mid:second', ''],
  ['l:dev.lists.example.org', 'rename'],
  ['list:users', 'log'],
  ['q:redir_tbl_size', 'review'],
  ['nq:redir_tbl_size', 'rename'],
  ['n:dmesg.gz', 'log'],
  ['dfn:main.c', 'rename'],
  ['file:opensm/', 'rename'],
  ['dfa:redir_tbl_size removed:redir_tbl_size', 'rename'],
  ['added:redir_tbl_size', ''],
  ['dfb:kfree', 'second'],
  ['dfhh:port func:port', 'second rename'],
  ['dfpre:abcdef0123456', 'second'],
  ['dfpost:abcdef0', ''],
  ['dfblob:2222222', 'second rename'],
  ['fixes:841991c', 'rename'],
  ['d:20200302..20200401', 'second review'],
  ['dt:20200401100001..', 'log'],
  ['after:2020-04 before:2020-05', 'second'],
  ['rt:1.day.ago.. s:leak', 'second'],
  ['signed-off-by:jose', 'rename'],
  ['reviewed-by:bo@example.org', 'rename'],
  ['acked-by:bo', ''],
  ['version:2', 'second'],
  ['-version:2', 'log review rename'],
  ['state:new', 'second rename'],
  ['NOT state:new', 'log review'],
  ['is:unreviewed', 'second'],
  ['is:complete', 'rename'],
  ['is:reply', 'review'],
  ['has:diff', 'second rename'],
  ['has:attachment', 'log'],
])('%s finds: %s', async (q, expected) => {
  expect(names(await archive.find(q))).toBe(expected);
});

test('a patch id finds its patch', async () => {
  const { patch, messageId } = (await archive.records())[0];
  expect(await archive.find(`patchid:${patch.patchId} OR patchid:00`)).toEqual([messageId]);
});

test('by relevance, a word in a diff comes before one in a quote', async () => {
  const { items } = await search(archive.store, { q: 'redir_tbl_size', order: 'relevance', limit: 5 });
  expect(names(items.map(({ messageId }) => messageId))).toBe('rename review');
  const { text, highlights } = items[0].snippet;
  expect(text.slice(highlights[0].start, highlights[0].end)).toBe('redir_tbl_size');
});

test("no query text is read as the database's own syntax", async () => {
  const piece = fc.oneof(
    fc.constantFrom(...`" ' \\ * ^ : { } % _ ! & | <-> NEAR( ) ; -- leak \0 \ud800`.split(' '), ' ', ' OR '),
    fc.constantFrom(...FIELDS.keys()).map((name) => ` ${name}:`),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(piece, { maxLength: 8 }), async (pieces) => {
      const outcome = await archive.find(pieces.join('')).catch((error) => error);
      expect(Array.isArray(outcome) || outcome instanceof QueryError || outcome).toBe(true);
    }),
    { seed: 4, numRuns: 500 },
  );
});

test.each(['date', 'relevance'] as const)(
  'pages by %s stay as they were while mail arrives',
  async (order) => {
    const own = await openArchive();
    const numbered = (number) =>
      mail({ id: `${number}@example.org`, subject: number % 3 ? 'apple' : 'pear', body: 'apple\n' });
    await own.add([0, 1, 2, 3, 4, 5, 6].map(numbered));
    const request = { q: 'apple', order, limit: 2 };
    const whole = await search(own.store, { ...request, limit: 10 });
    const pages = [await search(own.store, request)];
    while (pages.at(-1).next) {
      await own.add([numbered(100 + pages.length)]);
      pages.push(await search(own.store, { ...request, cursor: pages.at(-1).next }));
    }
    await own.close();
    expect(pages.flatMap(({ items }) => items)).toEqual(whole.items);
    expect(pages.map(({ total }) => total)).toEqual([7, 7, 7, 7]);
  },
);

test.each(['date', 'oldest', 'relevance'] as const)(
  'in the order %s, paging back gives the same pages',
  async (order) => {
    const page = (cursor?) => search(archive.store, { q: '', order, limit: 2, cursor });
    const first = await page();
    const second = await page(first.next);
    const again = await page(second.previous);
    expect([first.previous, second.next, again.previous]).toEqual([null, null, null]);
    expect(again.items).toEqual(first.items);
    expect((await page(again.next)).items).toEqual(second.items);
  },
);

test('a search and a new webhook both warn of an unknown list', async () => {
  const hints = [
    { message: 'the archive has no list "user"; its lists are dev, users', query: 'list:users' },
  ];
  expect(await search(archive.store, { q: 'list:user', limit: 1 })).toMatchObject({ hints });
  expect(
    await addWebhook(archive.store, { url: 'https://ci.example.org/', query: 'list:user' }),
  ).toMatchObject({ hints });
});

describe('in an archive of its own', () => {
  const own = useArchive();

  test("a chain of aliases joins a person's mail, and a list's address is nobody", async () => {
    const from = (address) => mail({ id: address, from: `Ada <${address}>` });
    await own.add(['a@example.org', 'c@example.org', 'd@example.org', 'dev@lists.example.org'].map(from));
    await inTransaction(own.store, ({ db }) =>
      replaceAliases(db, 0, [
        ['a@example.org', 'b@example.org'],
        ['c@example.org', 'b@example.org'],
      ]),
    );
    for (const user of 'abc') {
      expect(names((await own.find(`person:${user}@example.org`)).sort())).toBe('a c');
      expect(await describePerson(own.store, { email: `${user}@example.org` })).toMatchObject({ sent: 2 });
    }
    expect(await describePerson(own.store, { email: 'dev@lists.example.org' })).toBeNull();
  });

  test('the queue sets a series apart once its list has gone on for half a year without it', async () => {
    const read = () =>
      readQueueOverview(own.store, { q: '', list: 'dev', parts: ['review', 'silent'], limit: 5 });
    const later = mail({ id: 'later@example.org', date: '1 Oct 2020 10:00 +0000' });
    await own.add(series('port'));
    await own.add([later], 'users');
    const row = { key: 'port-0@example.org', patchCount: 2, landedCount: 0, waiting: { on: 'review' } };
    expect(await read()).toMatchObject({ counts: { review: 1, silent: 0 }, rows: { review: [row] } });
    await own.add([later]);
    expect(await read()).toMatchObject({ counts: { review: 0, silent: 1 }, rows: { silent: [row] } });
  });

  test('a series that is said to be finished is not counted as silent, however old', async () => {
    const applied = mail({
      id: 'applied@example.org',
      from: 'Max <max@example.org>',
      subject: 'Re: port',
      parents: ['port-0@example.org'],
      date: '9 Mar 2020 10:00 +0000',
      body: 'Series applied.\n',
    });
    await own.add([
      ...series('port'),
      applied,
      mail({ id: 'later@example.org', date: '1 Dec 2020 10:00 +0000' }),
    ]);
    expect(
      await readQueueOverview(own.store, { q: '', parts: ['finished', 'silent'], limit: 5 }),
    ).toMatchObject({
      counts: { finished: 1, silent: 0 },
      rows: { finished: [{ key: 'port-0@example.org' }], silent: [] },
    });
  });

  test.each([
    [199, '15 Apr', 0],
    [200, '15 Apr', 1],
    [200, '20 Mar', 0],
  ])('%i later mails on %s leave %i series of March silent', async (length, day, silent) => {
    const date = `${day} 2020 10:00 +0000`;
    await own.add(series('port'));
    await own.add(Array.from({ length }, (_, at) => mail({ id: `${at}@example.org`, date })));
    const { counts } = await readQueueOverview(own.store, { q: '', list: 'dev', parts: [], limit: 1 });
    expect(counts).toMatchObject({ review: 1 - silent, silent });
  });
});
