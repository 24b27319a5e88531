import fc from 'fast-check';
import { discussCounting } from '../support/discussed.ts';
import { diff, mail, patchBody } from '../support/mail.ts';
import { useServedProject } from '../support/served-project.ts';

const project = useServedProject();

test('a thread says who answered whom and what it left out, and a mail cannot pass for another', async () => {
  await project.add(discussCounting(project.repo).mails);
  const response = await project.get('/api/v1/threads/answer@example.org/text');
  expect(response.headers.get('content-type')).toBe('text/plain; charset=utf-8');
  const text = await response.text();
  expect(text.split('\n').filter((line) => /^\S/.test(line))).toEqual([
    '#1 Ada Lovelace <ada@example.org>, 2020-03-02 10:00 <v1@example.org>',
    'Subject: [PATCH] port: count the packets',
    '#2 Grace Hopper <grace@example.org>, 2020-03-02 12:00, answers #1 (Ada Lovelace) <remark@example.org>',
    '#3 Ada Lovelace, 2020-03-02 12:00, answers #2 (Grace Hopper) <answer@example.org>',
    expect.stringMatching(/^Left out: .*diffs=true.* 2 mails on other patches or revisions/),
  ]);
  expect(text).not.toMatch(/Example Ltd|wrote:|tx_packets\[3\]/);
  expect(await project.text('/api/v1/series/answer@example.org/text?diffs=true')).toMatch(
    /tx_packets\[3\].*#5 Grace Hopper/s,
  );
  expect(await project.find('thread:<answer@example.org>')).toHaveLength(3);
  expect(await project.find('NOT thread:none@example.org')).toHaveLength(6);
});

test('a paragraph that a revision only wraps anew is not repeated', async () => {
  const said =
    'The lanes of a port are counted once, and never again, since they cannot change while it is up.';
  await project.add([
    mail({ id: 'a@example.org', subject: '[PATCH] lanes', body: `${said}\n\n${patchBody(diff())}` }),
    mail({
      id: 'b@example.org',
      parents: ['a@example.org'],
      subject: '[PATCH v2] lanes',
      body: `${said.replace(', and', ',\n  and')}\n\nNew.\n\n${patchBody(diff())}`,
    }),
  ]);
  expect(await project.text('/api/v1/threads/a@example.org/text')).toContain('  [as in #1]\n\n  New.');
});

test("a mail's text is decoded", async () => {
  const headers = {
    'Content-Type': 'text/plain; charset=ISO-8859-1',
    'Content-Transfer-Encoding': 'quoted-printable',
  };
  await project.add([mail({ id: 'a@example.org', headers, body: '> Gr=FC=DFe\nSch=\n=F6n.\n' })]);
  expect((await project.text('/api/v1/messages/a@example.org/text')).trim()).toBe('> Grüße\nSchön.');
});

test('the pages of a discussion hold every line once, whatever the sizes of its mails', async () => {
  const sizes = fc.sample(fc.oneof(fc.integer({ min: 1, max: 5 }), fc.integer({ min: 50, max: 300 })), {
    seed: 26,
    numRuns: 12,
  });
  const bodies = sizes.map((size, at) =>
    Array.from({ length: size }, (_, line) => `Mail ${at} says ${line}.`).join('\n'),
  );
  await project.add(
    bodies.map((body, at) =>
      mail({ id: `m${at}@example.org`, parents: at ? [`m${at - 1}@example.org`] : [], body }),
    ),
  );
  const texts = bodies.map(() => '');
  for (let cursor = ''; cursor !== null;) {
    const page = JSON.parse(
      await project.text(`/api/v1/threads/m0@example.org/text?format=json&size=1000&cursor=${cursor}`),
    );
    expect(page.items.map(({ text }) => text).join('').length).toBeLessThanOrEqual(1001);
    for (const { number, text } of page.items) texts[number - 1] += text;
    cursor = page.next;
  }
  expect(texts).toEqual(bodies);
  expect((await project.get('/api/v1/threads/m0@example.org/text?cursor=x')).status).toBe(400);
});
