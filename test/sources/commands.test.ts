import { join } from 'node:path';
import { MAX_MAIL_BYTES } from '../../src/mail/limits.ts';
import { nested } from '../patch/parse.ts';
import { patchtrail } from '../support/cli.ts';
import { mail, mbox } from '../support/mail.ts';
import { scratchFolders } from './scratch.ts';

const folderOf = scratchFolders();
const [first, last] = ['first', 'last'].map((name) => mail({ id: `${name}@example.org` }));
const huge = mail({ id: 'huge@example.org', body: `${'x'.repeat(1023)}\n`.repeat(MAX_MAIL_BYTES / 1024) });
const mixed = folderOf({ 'list.mbox': mbox([first, huge, nested(21), first, last]), 'notes.txt': 'Milk\n' });
const REPORTS = [
  /list\.mbox, mail 2: .*over the limit of 50 MB/,
  /list\.mbox, mail 3: .*over the limit of 20 levels/,
  /notes\.txt: expected an mbox/,
];
const idsIn = (stdout) => stdout.match(/(?<=^\{"messageId":")[^@]+/gm);

test('import names what it cannot take, goes on, and can be repeated', async () => {
  const env = { PATCHTRAIL_DATA: folderOf() };
  const { status, stdout, stderr } = await patchtrail(['import', '--list', 'dev', mixed], { env });
  expect(stdout).toMatch(/^Read 5 mails in .*: 2 new, 1 duplicate, 2 set aside, 1 file skipped/);
  for (const report of REPORTS) expect(stderr).toMatch(report);
  expect(status).toBe(0);

  const again = await patchtrail(['import', '--list', 'dev', '-'], { env, input: mbox([first, last]) });
  expect(again.stdout).toContain('0 new, 2 duplicate');
});

test('parse prints records in input order, and names what it cannot read', async () => {
  const { status, stdout, stderr } = await patchtrail(['parse', '-', mixed], { input: last });
  expect(idsIn(stdout)).toEqual(['last', 'first', 'first', 'last']);
  for (const report of REPORTS) expect(stderr).toMatch(report);
  expect(status).toBe(0);
});

test.each([
  ['notes.txt', 'expected an mbox'],
  ['typo.mbox', 'no such file or folder'],
])('parse of %s alone fails', async (name, reason) => {
  const path = join(mixed, name);
  expect(await patchtrail(['parse', path])).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining(`${path}: ${reason}`),
  });
});
