// Mail in the forms in which programs report landings. Ids get "@example.org", and days count from 1 March 2020.
import { diff, mail, patchBody } from './mail.ts';

export const ADA = 'Ada Lovelace <ada@example.org>';
export const MAX = 'Max Maintainer <max@example.org>';
export const TRACKER = 'pr-tracker-bot@kernel.org';
export const PATCHWORK = 'patchwork-bot+fabric@kernel.org';
export const [TIP, MERGE, COMMIT] = ['cd', 'ef', '12'].map((digits) => digits.repeat(20));
const URL = 'git://git.example.org/max/fabric.git';

const timeOf = (day) => new Date(Date.UTC(2020, 2, 1, (day - 1) * 24));

function sent(id, { day, parents = [], ...fields }: any) {
  const ids = parents.map((parent) => `${parent}@example.org`);
  return mail({ id: `${id}@example.org`, date: timeOf(day).toUTCString(), parents: ids, ...fields });
}

export function patch(id, title, { tags = 'PATCH', path = 'src/port.c', author = '', ...fields }: any = {}) {
  const body = (author && `From: ${author}\n\n`) + patchBody(diff(path, 'int size;', `int size_of_${id};`));
  return sent(id, { day: 1, subject: `[${tags}] ${title}`, body, ...fields });
}

export function cover(id, count, fields = {}) {
  return sent(id, { day: 1, subject: `[PATCH 0/${count}] port: tidy up`, ...fields });
}

export function pull(
  id,
  titles,
  { url = URL, tip = TIP, committed = 9, files = ['src/port.c'], ...fields }: any = {},
) {
  const body = `The following changes since commit ${'ab'.repeat(20)}:

  Start (2020-01-01 00:00:00 +0000)

are available in the Git repository at:

  ${url} tags/for-next

for you to fetch changes up to ${tip}:

  port: the last one (${timeOf(committed).toISOString().slice(0, 10)} 00:00:00 +0000)

----------------------------------------------------------------
Ada Lovelace (${titles.length}):
${titles.map((title) => `      ${title}\n`).join('')}
${files.map((path) => ` ${path} | 2 +-\n`).join('')} ${files.length} files changed, 1 insertion(+), 1 deletion(-)
`;
  return sent(id, { day: 10, from: MAX, subject: '[GIT PULL] fabric changes', body, ...fields });
}

export function tracker(id, parent, fields = {}) {
  const body = `The pull request you sent on Tue, 10 Mar 2020 00:00:00 +0000:

> ${URL} tags/for-next

has been merged into top/fabric.git:
https://git.example.org/top/c/${MERGE}

Thank you!
`;
  const subject = 'Re: [GIT PULL] fabric changes';
  return sent(id, { day: 11, from: TRACKER, subject, parents: [parent], body, ...fields });
}

/** A subject that starts with "-" has no commit. */
export function patchwork(id, parent, subjects, { what = 'series', ...fields }: any = {}) {
  const entry = (subject) =>
    subject[0] === '-'
      ? `  - ${subject.slice(1)}\n    (no matching commit)\n`
      : `  - ${subject}\n    https://git.example.org/fabric/next/c/${COMMIT.slice(0, 12)}\n`;
  const body = `Hello:

This ${what} was applied to fabric/next.git (main)
by ${MAX}:

On Sun,  1 Mar 2020 00:00:00 +0000 you wrote:
> Why.

Here is the summary with links:
${subjects.map(entry).join('')}`;
  return sent(id, {
    day: 11,
    from: PATCHWORK,
    subject: 'Re: [PATCH] it',
    parents: [parent],
    body,
    ...fields,
  });
}

export function thanks(
  id,
  parent,
  subjects,
  { words = 'Applied to for-next, thanks!', ...fields }: any = {},
) {
  const summary = subjects.map((subject) => `${subject}\n      commit: ${COMMIT}\n`).join('');
  const body = `On Sun, 1 Mar 2020, Ada wrote:\n> Why.\n\n${words}\n\n${summary}\nBest regards,\n`;
  return sent(id, {
    day: 11,
    from: MAX,
    subject: 'Re: (subset) [PATCH] it',
    parents: [parent],
    body,
    ...fields,
  });
}

export function added(id, title, tree, fields = {}) {
  const body = `This is a note to let you know that I've just added the patch titled

    ${title}

to the ${tree} tree.

>From ${COMMIT} Mon Sep 17 00:00:00 2001
From: ${ADA}
Subject: ${title}

${patchBody()}`;
  const subject = `Patch "${title}" has been added to the ${tree} tree`;
  return sent(id, { day: 11, from: MAX, subject, body, ...fields });
}

export function tipBot(id, title, fields = {}) {
  const body = `The following commit has been merged into the core/urgent branch of tip:

Commit-ID:     ${COMMIT}
Gitweb:        https://git.example.org/tip/${COMMIT}
Author:        ${ADA}

${title}

${patchBody()}`;
  return sent(id, { day: 11, from: MAX, subject: `[tip: core/urgent] ${title}`, body, ...fields });
}
