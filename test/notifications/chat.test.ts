import fc from 'fast-check';
import { addWebhook, listWebhooks, testWebhook } from '../../src/archive/notifications/webhooks.ts';
import { eventForChat } from '../../src/archive/notifications/chat.ts';
import { EVENT_TYPES } from '../../src/store/durable-schema.ts';
import { deliverDue } from '../../src/webhooks/deliver.ts';
import { createSender } from '../../src/webhooks/sender.ts';
import { createComposer } from '../../workers/composer.ts';
import { openArchive } from '../support/archive.ts';
import { mail, patchBody } from '../support/mail.ts';
import { useScene } from '../support/scene.ts';

const scene = useScene();
const LINK = ' <https://example.org/dev/x%40channel/|View>';

/** The line for an event in which every text that a stranger can choose is `text`. */
function lineOf(type, text) {
  const person = { name: text, email: null };
  const data = {
    subject: text,
    from: person,
    authenticity: { result: 'unverified' },
    by: text,
    delegate: text,
    context: text,
    state: 'new',
    commit: 'c'.repeat(40),
    base: { commit: 'b'.repeat(40) },
    review: { key: 'Acked-by', ...person },
    check: { context: text, state: 'fail' },
    waiting: { on: 'author', reason: text },
    patches: [{}, {}],
  };
  return JSON.parse(eventForChat({ type, data } as any, 'https://example.org/dev/x@channel/')).text;
}

test('a chat webhook gets one line with a link, and its path is never shown', async () => {
  const { store, add } = await scene.keep(openArchive(), (archive) => archive.close());
  const receiver = await scene.receiver();
  const sender = await scene.keep(createSender(), (each) => each.close());
  const url = `${receiver.url}s/onlyletters`;
  const { id } = await addWebhook(store, {
    url,
    format: 'chat',
    allowPrivate: true,
    events: ['patch.received'],
  });
  await add(
    [mail({ id: 'a@example.org', subject: '[PATCH v2] net: fix foo_bar()', body: patchBody() })],
    'dev',
    true,
  );
  await deliverDue(
    store,
    sender,
    createComposer(store, { archiveId: 'a', origin: 'https://example.org' }),
    id,
  );
  await testWebhook(store, sender, id, 'https://example.org');
  expect(receiver.calls.map(({ event }) => event)).toEqual([
    {
      text: 'New patch from `Ada Lovelace`: `[PATCH v2] net: fix foo_bar()` <https://example.org/dev/a%40example.org/|View>',
    },
    { text: "This is a test of patchtrail's webhook 1." },
  ]);
  expect(await listWebhooks(store.read)).toMatchObject([
    { format: 'chat', url: `http://127.0.0.1:${receiver.port}/***` },
  ]);
});

test.each([
  ['series.base_not_found', 'Series applies to no commit that was tried: `x`'],
  ['series.base_found', 'Series applies to `bbbbbbbbbbbb`: `x`'],
  ['series.retest_requested', 'Retest of `x` requested by `x`: `x`'],
  ['check.added', 'Check `x` reports fail: `x`'],
])('%s reads "%s"', (type, line) => expect(lineOf(type, 'x')).toBe(line + LINK));

test('each type of event has a line of its own', () =>
  expect(new Set(EVENT_TYPES.map((type) => lineOf(type, 'x'))).size).toBe(EVENT_TYPES.length));

test('no text can mention, link, format or break the line', () => {
  const pieces = fc.constantFrom(
    ...'<!channel> <@U1> @here @all @ ~town-square #general <https://example.com|x> [x](//example.com) ![x](y) ] ('.split(
      ' ',
    ),
    ...'https://example.com www.example.com example . com mailto:a ` ``` \\ &lt; *x* :smile: here'.split(' '),
    ' ',
    '\n',
    '\r',
    '\u2028',
    '\x85',
    '\u202e',
    '\u2066',
    '\u200f',
    '\u061c',
    '\u200b',
    '\ud800',
  );
  const texts = fc
    .array(fc.oneof(pieces, fc.string({ unit: 'binary', maxLength: 2 })))
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(fc.constantFrom(...EVENT_TYPES), texts, (type, text) => {
      const line = lineOf(type, text);
      expect(line.endsWith(LINK) && line.isWellFormed()).toBe(true);
      const words = line.slice(0, -LINK.length);
      expect(words).not.toMatch(
        /[<>&\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]|[@~#]\w|\][([]|:[/\w]|\.[a-z]{2}|``|\\`/iu,
      );
      expect(words.replace(/`[^`]+`/g, '')).toMatch(/^[\w :()]+$/);
    }),
    { seed: 16, numRuns: 1000 },
  );
});

test('a long subject is cut', () =>
  expect(lineOf('patch.landed', 'x'.repeat(9000)).length).toBeLessThan(300));
