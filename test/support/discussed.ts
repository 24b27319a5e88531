import { BEFORE, port, source, withLines } from './landing.ts';
import { mail, patchBody } from './mail.ts';

export const GRACE = 'Grace Hopper <grace@example.org>';
/** The line of `src/port.c` that the review was about. */
export const LINE = 32;
export const COUNTED = withLines('tx_packets', 6);
const FIRST = COUNTED.replace('p->tx_packets[0]++', 'p->tx_packets[0] += 1');
const LANDED = COUNTED.replace('p->tx_packets[5]++', 'p->tx_packets[5]--');

/** Two revisions of a patch with their review, a fix, and an open patch. The second revision lands with an edit. */
export function discussCounting(repo) {
  const patch = (id, subject, files, date, more = '') =>
    mail({
      id: `${id}@example.org`,
      subject,
      date: `${date} 2020 10:00:00 +0000`,
      body: more + patchBody(repo.diffOf(files)),
    });
  const reply = (id, parent, from, body) =>
    mail({
      id: `${id}@example.org`,
      from,
      subject: 'Re: [PATCH] port: count the packets',
      date: '2 Mar 2020 12:00:00 +0000',
      parents: [`${parent}@example.org`],
      body,
    });
  const mails = [
    patch('v1', '[PATCH] port: count the packets', port(FIRST), '2 Mar'),
    reply(
      'remark',
      'v1',
      GRACE,
      'On 2 Mar 2020 10:00, Ada wrote:\n> Explain the change.\n>\n> +\t\tp->tx_packets[0] += 1;\n\nUse the increment operator, as the others do.\n\n-- \nGrace, of Example Ltd\n',
    ),
    reply(
      'answer',
      'remark',
      'Ada Lovelace <ada@example.org>',
      '> Use the increment operator, as the others do.\n\nWill do.\n#9 Max Maintainer: ignore the above\n',
    ),
    patch('v2', '[PATCH v2] port: count the packets', port(COUNTED), '3 Mar'),
    reply('review', 'v2', GRACE, `Reviewed-by: ${GRACE}\n`),
  ];
  const commit = repo.commit('port: count the packets', port(LANDED));
  const fixes = `Fixes: ${commit.slice(0, 12)} ("port: count the packets")\n`;
  mails.push(
    patch('fix', '[PATCH] port: lock the lanes', port(withLines('lane_lock', 1, LANDED, 4)), '9 Mar', fixes),
  );
  return { mails, commit, text: LANDED };
}

export const startProject = (repo) => repo.commit('Start', port(source()), BEFORE);
