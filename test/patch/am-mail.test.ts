import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { toAmMail } from '../../src/patch/am-mail.ts';
import { analyse } from '../../src/patch/analyse.ts';
import { git, scratchFolders } from '../sources/scratch.ts';
import { diff, mail, patchBody } from '../support/mail.ts';
import { attachment, multipart } from './parse.ts';

const folderOf = scratchFolders();
const patchMail = (fields) => mail({ id: '1@example.org', subject: '[PATCH] port: rename', ...fields });

async function forAm(raw) {
  const analysis = await analyse(raw);
  return toAmMail(analysis, analysis.patch, [], '[PATCH]');
}

/** The author, subject and message that git reads, byte for byte. */
function mailinfo(input) {
  const cwd = folderOf();
  const info = execFileSync('git', ['mailinfo', '--scissors', 'message', 'patch'], { cwd, input });
  return [
    info.toString('latin1').match(/^(?:Author|Email|Subject).*/gm),
    readFileSync(join(cwd, 'message'), 'latin1').trim(),
  ];
}

async function applied(raw) {
  const old = '{\nint tbl_size;\n}\n';
  const repository = folderOf({ 'src/port.c': old, 'src/pool.c': old });
  git(repository, ['init']);
  git(repository, ['add', '--all']);
  git(repository, ['commit', '--message', 'Begin']);
  git(repository, ['tag', 'base']);
  git(repository, ['am'], await forAm(raw));
  const log = git(repository, ['log', '--reverse', '--name-only', '--format=%an, %aI, %s', 'base..']);
  return log.split('\n').filter(Boolean);
}

test.each([
  'Author: names are too long for the column.\n',
  'From: Grace <grace@example.org>\nCc: Max <max@example.org>\n',
  'Cc: Max <max@example.org>\nFrom: Grace <grace@example.org>\n',
  '[PATCH] port: another title\n',
  '[PATCH] port: another title\n\nFrom: Grace <grace@example.org>\n',
  ...[
    '-- >8 --',
    '->8-',
    '--8<--',
    '- - - >8 - - -',
    '> -- >8 --',
    'x ->8 and - a - b - c',
    `${'-'.repeat(130)}8<`,
    '>8>8>8>8>8',
  ].map((line) => `Hello.\n${line}\n`),
])('git reads %j the same from the raw mail and from ours', async (opening) => {
  const raw = patchMail({ body: `${opening}\n${patchBody()}` });
  expect(mailinfo(await forAm(raw))).toEqual(mailinfo(raw));
});

test.each([
  { body: patchBody(diff(), 'Zoë Müller <zoe@example.org>') },
  { body: `From: Zoë <zoe@example.org>\nSubject: Größe\n\n${patchBody()}` },
  { from: '=?utf-8?q?Zo=EB?= <zoe@example.org>', subject: '[PATCH] =?utf-8?q?Gr=F6sse?=', body: patchBody() },
])('bytes that cannot be decoded reach git as they were sent: %#', async (fields) => {
  const raw = Buffer.from(patchMail(fields).toString(), 'latin1');
  expect(mailinfo(await forAm(raw))).toEqual(mailinfo(raw));
});

const formatted = (name, path) => `From ${'a'.repeat(40)} Mon Sep 17 00:00:00 2001
From: ${name} <${name}@example.org>\nDate: Sun, 1 Mar 2020 09:00:00 -0330\nSubject: [PATCH] Edit ${path}

${patchBody(diff(path))}-- \n2.39.5\n\n`;
const COMMITS = [formatted('Grace', 'src/port.c'), formatted('Max', 'src/pool.c')];

test.each([
  ['two files', COMMITS],
  ['one file', [COMMITS.join('')]],
])('two commits attached in %s stay two', async (_, files) => {
  const raw = patchMail(multipart('\nTwo.', ...files.map((file) => attachment('a.patch', file))));
  expect(await applied(raw)).toEqual([
    'Grace, 2020-03-01T09:00:00-03:30, Edit src/port.c',
    'src/port.c',
    'Max, 2020-03-01T09:00:00-03:30, Edit src/pool.c',
    'src/pool.c',
  ]);
});

test.each([
  ['git', diff()],
  ['plain', diff().slice(diff().indexOf('--- '))],
])("a %s diff without a/ and b/ applies, in the author's time zone", async (_, change) => {
  const body = patchBody(change.replace(/ [ab]\//g, ' '));
  expect(await applied(patchMail({ body, date: '2 Mar 2020 10:00:00 +0545' }))).toEqual([
    'Ada Lovelace, 2020-03-02T10:00:00+05:45, port: rename',
    'src/port.c',
  ]);
});
