import { readMail } from '../../src/mail/mail.ts';
import { mail } from '../support/mail.ts';
import { parse } from '../patch/parse.ts';

const ADA = { name: 'Ada Lovelace', email: 'ada@example.org' };
const VIA_LIST = 'Ada Lovelace via dev <dev@example.org>';
const read = (fields) => readMail(mail(fields));

describe('the sender', () => {
  test.each([
    [{ from: 'ada@example.org (Ada Lovelace)' }, ADA],
    [{ from: 'ada at example.org (Ada Lovelace)' }, ADA],
    [{ from: 'ada at example.org (=?utf-8?q?Ad=C3=A0?=)' }, { ...ADA, name: 'Adà' }],
    [{ from: 'Lovelace, Ada <ada@example.org>' }, { ...ADA, name: 'Lovelace, Ada' }],
    [{ from: 'ada@example.org' }, { ...ADA, name: null }],
    [{ from: '[EMAIL PROTECTED] (Ada Lovelace)' }, { ...ADA, email: null }],
    [{ from: null }, { name: null, email: null }],
    [{ from: VIA_LIST, headers: { 'Reply-To': 'Ada Lovelace <ada@example.org>' } }, ADA],
    [{ from: VIA_LIST, headers: { Cc: 'grace@example.org, Ada Lovelace <ada@example.org>' } }, ADA],
    [{ from: VIA_LIST, headers: { 'X-Original-From': 'ada@example.org' } }, ADA],
    [{ from: VIA_LIST }, { ...ADA, email: null }],
  ])('of %j', async (fields, person) => {
    expect((await read(fields)).from).toEqual(person);
  });

  test.each(['latin1', 'utf8'] as const)('and the subject may be raw %s', async (encoding) => {
    const raw = Buffer.from('From: Jörg <jo@example.org>\nSubject: Grüße\n\nText.\n', encoding);
    expect(await readMail(raw)).toMatchObject({ from: { name: 'Jörg' }, subject: 'Grüße' });
  });
});

describe('the date', () => {
  test.each([
    'Tue, 26 Apr 2005 14:30:00 +0200 (CEST)',
    'Tue, 26 Apr 2005 14:30:00 CEST',
    'Tue, 26 Apr 2005 14:30:00 MET DST',
    'Tue, 26 Apr 2005 18:00:00 GMT+05:30',
    '26 Apr 05 5:30 PDT',
    'Tuesday, April 26, 2005 12:30 PM',
    'Tue Apr 26 12:30:00 2005',
    '2005-04-26 12:30:00',
  ])('%s', async (date) => {
    expect((await read({ date })).date).toEqual(new Date('2005-04-26T12:30:00Z'));
  });

  test.each([null, 'yesterday', '31 Feb 2005 12:00:00 +0000'])('%s is unknown', async (date) => {
    expect((await read({ date })).date).toBeNull();
  });
});

describe('Message-IDs', () => {
  test.each(['<1@example.org> (added by <relay@example.org>)', '1@example.org', '<1@example\n .org>'])(
    'are read from %j',
    async (id) => {
      expect((await read({ headers: { 'Message-ID': id } })).messageId).toBe('1@example.org');
    },
  );

  test.each([
    '<2@example.org> (Grace\'s message of "Tue, 26 Apr 2005")',
    '<2@example.org>; from grace@example.org on Tue, Apr 26, 2005',
    'Message from Grace <grace@example.org> of "Tue, 26 Apr 2005" <2@example.org>',
  ])('of ancestors are found in %s', async (parent) => {
    const References = '<1@example.org> (not <0@example.org>)';
    const { references } = await read({ headers: { References, 'In-Reply-To': parent } });
    expect(references).toEqual(['1@example.org', '2@example.org']);
  });

  test('are derived from the content, not the transport, when a mail has none', async () => {
    const { messageId } = await read({});
    const relayed = mail({ headers: { Received: 'by relay.example.org' } }).toString();
    expect((await readMail(Buffer.from(relayed.replaceAll('\n', '\r\n')))).messageId).toBe(messageId);
    expect((await read({ body: 'Other text.\n' })).messageId).not.toBe(messageId);
  });
});

test.each([
  ['Tue, 26 Apr 2005 12.30.00 +0200', '10:30'],
  ['Tue, 26 Apr 2005 12:30:00 (PDT)', '19:30'],
  ['Tue, 26 Apr 2005 12:30:00 GMT (BST)', '12:30'],
  ['Tue, 26 Apr 2005 12:30:00 +9999', '12:30'],
  ['2005/04/26 12:30:00', '12:30'],
])('%s is %s in UTC', async (date, time) => {
  expect((await parse({ date })).date).toBe(`2005-04-26T${time}:00.000Z`);
});

test('the sender named after the id in In-Reply-To is not the parent', async () => {
  const headers = { 'In-Reply-To': '<0@example.org> from "Grace <grace@example.org>" at Apr 26, 2005' };
  expect((await parse({ headers })).inReplyTo).toBe('0@example.org');
});

test('a pipermail sender keeps a host that has no dot', async () => {
  expect((await parse({ from: 'ada at localhost (Ada)' })).from).toEqual({
    name: 'Ada',
    email: 'ada@localhost',
  });
});

test('the name is null when pipermail repeats the address in its place', async () => {
  const { from } = await parse({ from: 'ada at example.org (ada at example.org)' });
  expect(from).toEqual({ name: null, email: 'ada@example.org' });
});
