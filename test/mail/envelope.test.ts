import fc from 'fast-check';
import { withoutEnvelope, withoutFromLine } from '../../src/mail/envelope.ts';
import { isFlaggedAsSpam } from '../../src/mail/spam.ts';

const REST = 'From: ada@example.org\nSubject: for ada@example.org\n\nBcc: bob@example.org\nX-Spam: yes\n';
const clean = (text) => withoutEnvelope(Buffer.from(text, 'latin1')).toString('latin1');

test.each([
  ['Delivered-To: secret@example.org\n', ''],
  ['X-Original-To: secret@example.org\r\n', ''],
  ['BCC : Secret\n <secret@example.org>\n', ''],
  ['Return-Path: <dev-bounces+secret=example.org@example.org>\n', ''],
  [
    'Received: by a id 1\r\n\tfor <secret@example.org>; 2 Mar 2020\r\n',
    'Received: by a id 1; 2 Mar 2020\r\n',
  ],
  [
    'Received: by a (envelope-from <dev+secret=example.org@b>)\n for secret@example.org; now\n',
    'Received: by a (envelope-from <dev@b>); now\n',
  ],
  ['Received: by a (Postfix, for testing); now\n', 'Received: by a (Postfix, for testing); now\n'],
])('the envelope is taken out of %j', (field, left) => expect(clean(field + REST)).toBe(left + REST));

test('what a DKIM signature covers stays, but not what was written above it', () => {
  const signed = `DKIM-Signature: v=1; bh=x; h=From :\n Delivered-To; b=y\nDelivered-To: dev@example.org\n${REST}`;
  expect(clean(`Delivered-To: secret@example.org\n${signed}`)).toBe(signed);
});

test('any other bytes stay as they are', () => {
  const piece = fc.constantFrom('\n', '\r\n', '\r', ' ', '\t', 'To:', 'X-A: b', '\xff', '\0', ' for <a@b>');
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 30 }), (pieces) =>
      expect(clean(pieces.join(''))).toBe(pieces.join('')),
    ),
    { seed: 1 },
  );
});

test.each([
  [`From ada@example.org  Mon Mar  2 10:00:00 2020\n${REST}`, REST],
  [`From : ada@example.org\n${REST}`, `From : ada@example.org\n${REST}`],
])('only the line of an mbox is dropped from %j', (text, left) =>
  expect(withoutFromLine(Buffer.from(text)).toString()).toBe(left),
);

test.each([
  ['X-Spam-Flag: YES', true],
  ['X-Spam-Status: Yes, score=9.1', true],
  ['X-Spam-Flag: NO\nx-spam-flag:\n YES', true],
  ['X-Spam: Yes', true],
  ['X-Spamd-Result: default: True [16.00 / 15.00];', true],
  ['X-Rspamd-Action: add header', true],
  ['X-Spam-Status: No, tests=BAYES_00', false],
  ['X-Spamd-Result: default: False [1.00 / 15.00];', false],
  ['X-Rspamd-Action: no action', false],
])('%j flags spam: %s', (field, isSpam) =>
  expect(isFlaggedAsSpam(Buffer.from(`${field}\n${REST}`))).toBe(isSpam),
);
