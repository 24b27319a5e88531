import { removeMail } from '../../src/archive/admin/remove.ts';
import { requireMail } from '../../src/archive/read/mail.ts';
import { readSeries } from '../../src/archive/read/series-record.ts';
import { port, useProject, withLines } from '../support/landing.ts';
import { mail } from '../support/mail.ts';

const project: any = useProject();
const TITLE = 'port: count each reset of a port';
const CHANGE = port(withLines('resets', 8));

test.each(['before', 'after'])(
  'a pull request that arrives %s its patch follows it as a cover',
  async (when) => {
    const mails = [
      mail({
        id: 'c@example.org',
        subject: '[GIT PULL] ports',
        body: 'Please pull from git://example.org/a.git b\n',
      }),
      project.patch('p', TITLE, CHANGE, { subject: `[net 1/1] ${TITLE}`, parents: ['c@example.org'] }),
    ];
    for (const each of when === 'before' ? mails : mails.toReversed()) await project.add([each]);
    const db = project.store.read;
    expect(await readSeries(db, await requireMail(db, 'p@example.org'))).toMatchObject({
      key: 'c@example.org',
      title: 'ports',
      cover: { messageId: 'c@example.org', kind: 'pull' },
      patches: [{ messageId: 'p@example.org' }],
    });

    project.repo.commit(TITLE, CHANGE);
    await project.sync();
    expect(await project.outcomes()).toEqual({ c: 'accepted', p: 'accepted patch-id' });

    await removeMail(project.store, ['p@example.org']);
    expect(await project.record('c')).toMatchObject({ state: 'new', series: null });
  },
);
