import { removeRepository } from '../../src/archive/landing/repositories.ts';
import { BOB, patch, reply } from '../assemble/traffic.ts';
import { useProject } from '../support/landing.ts';

const project = useProject();

test("a repository's .mailmap joins addresses for as long as it is linked", async () => {
  await project.add([
    patch('p', '[PATCH] One'),
    reply('r', 'p', `Acked-by: ${BOB}`, { from: 'bk@home.example.org' }),
  ]);
  const match = async () => (await project.record('p')).reviews[0].senderMatch;
  await project.sync();
  expect(await match()).toBe('none');
  project.repo.commit('Map Bob', { '.mailmap': `${BOB} <bk@home.example.org>\n` });
  await project.sync();
  expect(await match()).toBe('address');
  await removeRepository(project.store, 1);
  expect(await match()).toBe('none');
});
