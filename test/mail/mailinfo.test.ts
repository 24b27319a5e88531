import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { cleanSubject, readAuthor } from '../../src/mail/mailinfo-fields.ts';
import { readMailinfo } from '../../src/mail/mailinfo.ts';
import { base64, MISREAD_SHAPES, SHAPES, written } from './signed-shapes.ts';

const folder = mkdtempSync(join(tmpdir(), 'mailinfo-'));
afterAll(() => rmSync(folder, { recursive: true }));

function expectAsGit(raw) {
  const args = ['mailinfo', '--encoding=utf-8', '--no-scissors', 'm', 'p'];
  const printed = execFileSync('git', args, { cwd: folder, input: raw, stdio: 'pipe' }).toString('latin1');
  const field = (name) => new RegExp(`^${name}: (.*)`, 'm').exec(printed)?.[1] ?? '';
  const { fields, inBody, text } = readMailinfo(raw);
  const value = (name) => inBody.get(name) ?? fields.get(name);
  const { name, email } = readAuthor(value('from'));
  expect({ name, email, subject: cleanSubject(value('subject')), text }).toEqual({
    name: field('Author'),
    email: field('Email'),
    subject: field('Subject'),
    text: ['m', 'p'].map((file) => readFileSync(join(folder, file), 'latin1')).join(''),
  });
}

test.each(Object.entries({ ...SHAPES, ...MISREAD_SHAPES }))('reads %s as git does', (_, shape) => {
  expectAsGit(written(shape));
});

test('reads random mail as git does', () => {
  const madeOf = (...pieces) =>
    fc.array(fc.constantFrom(...pieces), { maxLength: 9 }).map((all) => all.join(''));
  const lines = ['', 'text', ' more ', 'caf\xe9', 'From: G <g@example.org>', 'Subject: Re: s', 'Date: today'];
  const breaks = ['[PATCH] t', '---', '--- a', '---  x', '-- ', 'diff -u', 'Index: f'];
  const mails = fc.record({
    name: madeOf('Ada', ' ', '"L, \\"A"', '(x (y) \\z)', '=?latin1?q?=E0?=', '.'),
    subject: madeOf('Re:', 're', ' ', ':', '[', ']', '[PATCH]', 'x', '\n\t y', '=?utf-8?b?w6A=?='),
    body: madeOf(...[...lines, ...breaks].map((line) => `${line}\n`)),
    type: fc.constantFrom('', '; charset=latin1', '; format=flowed', '; format=flowed; delsp=yes'),
    isEncoded: fc.boolean(),
  });
  fc.assert(
    fc.property(mails, ({ name, subject, body, type, isEncoded }) => {
      const fields = `Content-Type: text/plain${type}\n${isEncoded ? 'Content-Transfer-Encoding: base64\n' : ''}`;
      const text = `${body}end\n`;
      expectAsGit(
        written({ from: `${name} <a@example.org>`, subject, fields, body: isEncoded ? base64(text) : text }),
      );
    }),
    { seed: 1, numRuns: 400 },
  );
});
