import { removeRepository } from '../../src/archive/repositories/repositories.ts';
import { readQueue } from '../../src/archive/search/queue.ts';
import { ADA, BOB, change, note, patch, reply } from '../assemble/traffic.ts';
import { useProject } from '../support/landing.ts';
import { patchBody } from '../support/mail.ts';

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

test("a review from the author's second address stops counting once the .mailmap is read", async () => {
  const body = patchBody(change('port')).replace('---\n', 'Reviewed-by: AL <al@home.example.org>\n---\n');
  await project.add([note('p', '[PATCH] One', { body })]);
  const party = async () => (await readQueue(project.store, { q: '', limit: 1 })).items[0].waiting.on;
  await project.sync();
  expect(await party()).toBe('maintainer');
  project.repo.commit('Map Ada', { '.mailmap': `${ADA} <al@home.example.org>\n` });
  await project.sync();
  expect(await party()).toBe('review');
});
