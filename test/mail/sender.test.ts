import { Header } from '../../src/mail/header.ts';
import { readListIds } from '../../src/mail/list-identity.ts';
import { readMail } from '../../src/mail/mail.ts';
import { mail } from '../support/mail.ts';

const ADA = { name: 'Ada Quill', email: 'ada@example.org' };
const WRITTEN = 'Ada Quill <ada@example.org>';
const LIST = { 'List-Post': '<mailto:dev@lists.example.org>' };
const read = (from, headers = {}) => readMail(mail({ from, headers }));
const encoded = (text) => `=?utf-8?b?${Buffer.from(text).toString('base64')}?=`;

test.each([
  ['"Ada Quill" (via dev Mailing List) <dev@lists.example.org>', { 'X-Original-From': WRITTEN }],
  ['Ada Quill via Dev <dev@lists.example.org>', { 'Reply-To': 'dev@lists.example.org, ada@example.org' }],
  ['Ada Quill via Dev <dev@lists.example.org>', { Cc: `Ben <ben@example.org>, ${WRITTEN}` }],
  ['Ada Quill par la liste <dev@lists.example.org>', { 'Reply-To': WRITTEN }],
  ['Dev on behalf of Ada Quill <dev-bounces@lists.example.org>', { 'Reply-To': WRITTEN }],
  ['Ada Quill <ada=example.org@lists.example.org>', {}],
])('the list that wrote %s is no relay', async (from, headers) => {
  expect(await read(from, { ...LIST, ...headers })).toMatchObject({ from: ADA, relay: null });
});

test.each([
  {},
  LIST,
  { To: 'eve@example.org' },
  { ...LIST, 'X-BeenThere': 'eve@example.org' },
  { ...LIST, 'X-Mailing-List': 'eve@example.org' },
])("a stranger's claim keeps its relay with %j", async (headers) => {
  const found = await read('Ada Quill via X <eve@example.org>', { 'Reply-To': ADA.email, ...headers });
  expect(found).toMatchObject({ from: ADA, relay: 'eve@example.org' });
});

test.each([
  ['Ben Rook', { 'Reply-To': WRITTEN }],
  ['Ben via Roma', {}],
  ['Ben via Roma', { 'Reply-To': WRITTEN }],
  ['Ben via Roma', { 'Reply-To': 'dev@lists.example.org' }],
])('%s stays the sender with %j', async (name, headers) => {
  const found = await read(`${name} <ben@example.org>`, { ...LIST, ...headers });
  expect(found).toMatchObject({ from: { name, email: 'ben@example.org' }, relay: null });
});

test.each([
  { 'X-Original-From': WRITTEN, 'Reply-To': 'Ada Quill <eve@example.org>' },
  { 'X-Original-From': WRITTEN, 'X-MailFrom': 'eve@example.org' },
  { 'Reply-To': `${WRITTEN}, Ada Quill <eve@example.org>` },
  { 'Reply-To': WRITTEN, Cc: 'Ada Quill <eve@example.org>' },
  { Cc: `${WRITTEN}, Ada Quill <eve@example.org>` },
  { 'X-Original-From': WRITTEN, Cc: 'Ada Quill <eve@example.org>' },
  { Cc: WRITTEN, 'X-Original-Sender': 'eve@example.org' },
])("a sender whom the list's own fields contradict is only a claim with %j", async (headers) => {
  const found = await read('Ada Quill via Dev <dev@lists.example.org>', { ...LIST, ...headers });
  expect(found).toMatchObject({ from: ADA, relay: 'dev@lists.example.org' });
});

test('an address that a list made invalid is restored, as a claim', async () => {
  const found = await read('Ada Quill <ada@example.org.INVALID>', LIST);
  expect(found).toMatchObject({ from: ADA, relay: 'ada@example.org.INVALID' });
});

test("a list's own address is nobody", async () => {
  expect((await read('Ada Quill <dev@lists.example.org>', LIST)).from).toEqual({ ...ADA, email: null });
  const nameless = await read('dev@lists.example.org', { ...LIST, 'Reply-To': WRITTEN });
  expect(nameless.from.email).toBeNull();
});

test('reads fields that should not have been encoded', async () => {
  const headers = {
    'Message-ID': encoded('<2@example.org>'),
    'In-Reply-To': encoded('<1@example.org>'),
    Date: encoded('2 Mar 2020 10:00:00 +0100'),
  };
  expect(await read(encoded(WRITTEN), headers)).toMatchObject({
    from: ADA,
    messageId: '2@example.org',
    references: ['1@example.org'],
    date: new Date('2020-03-02T09:00:00Z'),
  });
});

test('an address inside an encoded name does not replace the real one', async () => {
  expect((await read(`${encoded(WRITTEN)} <eve@example.org>`)).from.email).toBe('eve@example.org');
});

test.each(['en', 'à', 'в'])('reads a pipermail sender with "%s" for "@"', async (word) => {
  const body = `Acked-by: Ben <ben ${word} example.org>\nmira ${word} main.cpp\n`;
  expect(await readMail(mail({ from: `ada ${word} example.org (Ada Quill)`, body }))).toMatchObject({
    from: ADA,
    texts: [{ lines: ['Acked-by: Ben <ben at example.org>', `mira ${word} main.cpp`] }],
  });
});

test('a List-Id is read past brackets in its description', () => {
  const header = new Header(mail({ headers: { 'List-Id': '"Talk <dev>" <t.example.org>' } }));
  expect(readListIds(header)).toEqual(['t.example.org']);
});
