import { port, source, useProject } from '../support/landing.ts';

const project = useProject();
const resetWith = (call, at = 2) => port(source().replace(`reset_${at}(p)`, call));
const NEXT_DAY = { date: 'Tue, 03 Mar 2020 10:00:00 +0000' };

test.each([
  ['superseded', 'at the same place', resetWith('restart(p, NOWAIT)'), NEXT_DAY],
  ['new', 'at another place', resetWith('restart(p, NOWAIT)', 4), NEXT_DAY],
  ['new', 'that was sent with it', resetWith('restart(p, NOWAIT)'), {}],
])("a patch is %s once its sender's other patch %s lands", async (state, _, files, fields) => {
  await project.add([
    project.patch('first', 'Retry a failed reset', resetWith('retry_reset(p)')),
    project.patch('second', 'Never block while restarting', files, fields),
  ]);
  project.repo.commit('Never block while restarting', files);
  await project.sync();
  expect(await project.outcomes()).toEqual({ first: state, second: 'accepted patch-id' });
});
