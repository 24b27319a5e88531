import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import libmime from 'libmime';
import { DRAFT_FILE, mailtoLink, replyDraft, replyFields, sendEmailCommand } from '../../src/mail/reply.ts';
import { analyse } from '../../src/patch/analyse.ts';
import { mail } from '../support/mail.ts';

async function dryRun(fields) {
  const folder = mkdtempSync(join(tmpdir(), 'patchtrail-test-'));
  try {
    const parsed = await analyse(mail(fields));
    writeFileSync(
      join(folder, '.gitconfig'),
      '[user]\nname = Me\nemail = me@example.org\n[sendemail]\nfrom = me@example.org\nconfirm = never\nsuppressFrom = true\n',
    );
    writeFileSync(join(folder, DRAFT_FILE), replyDraft(parsed));
    const output = execFileSync('sh', ['-c', `${sendEmailCommand(replyFields(parsed))} --dry-run`], {
      cwd: folder,
      env: { PATH: process.env.PATH, HOME: folder },
      encoding: 'utf8',
    });
    expect(readdirSync(folder).sort()).toEqual(['.gitconfig', DRAFT_FILE]);
    return libmime.decodeWords(output.replace(/\n[ \t]+/g, ' ')).split('\n');
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const headers = { To: 'dev@example.org', Cc: '"Bo, B." <bo@example.org>, ADA@example.org' };
const AWKWARD = {
  id: "a'$(touch${IFS}id)`touch${IFS}id`&cc=eve@example.org",
  subject: "it's $(touch subject) \\' ; für &bcc=eve@example.org",
  from: '"$(touch name), eve@example.org" <o\'neil@example.org>',
  headers: { Cc: '-oQ@example.org, |cat@example.org' },
};

test('git sends the reply to the sender, with a copy to the others', async () => {
  expect(await dryRun({ id: 'p@example.org', subject: 'RE: [PATCH] port: fix', headers })).toEqual(
    expect.arrayContaining([
      'To: ada@example.org',
      'Cc: dev@example.org, bo@example.org',
      'Subject: Re: [PATCH] port: fix',
      'In-Reply-To: <p@example.org>',
    ]),
  );
});

test("a stranger's fields stay text in the command", async () => {
  const lines = await dryRun(AWKWARD);
  expect(lines).toEqual(
    expect.arrayContaining([`Subject: Re: ${AWKWARD.subject}`, `In-Reply-To: <${AWKWARD.id}>`]),
  );
  expect(lines.filter((line) => /^(?:To|Cc|Bcc):/.test(line))).toEqual(["To: o'neil@example.org"]);
});

test("a stranger's fields stay text in the link", async () => {
  const link = new URL(mailtoLink(replyFields(await analyse(mail(AWKWARD)))));
  expect(link.pathname).toBe("o'neil@example.org");
  expect([...link.searchParams]).toEqual([
    ['subject', `Re: ${AWKWARD.subject}`],
    ['In-Reply-To', `<${AWKWARD.id}>`],
  ]);
});
