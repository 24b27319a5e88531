import { layOut } from '../../src/cli/search.ts';
import { useScene } from '../support/scene.ts';

const scene = useScene();
const ROW = ['2020-03-02', 'patch', 'new', 'Ada Lovelace', '[PATCH] port: count retries', 'a@example.org'];

test('results are a table where one fits', () => {
  expect(layOut([ROW], 100)).toEqual([
    expect.stringMatching(/^DATE +KIND/),
    expect.stringMatching(/^2020.*org$/),
  ]);
});

test('a narrow terminal gets the whole subject and Message-ID on lines of their own', () => {
  expect(layOut([ROW], 60)).toEqual([
    '[PATCH] port: count retries',
    '  2020-03-02 · Ada Lovelace · patch · new',
    '  a@example.org',
  ]);
});

test('a search of an empty archive says where it looked', async () => {
  await scene.status();
  expect(await scene.run(['search', 'leak'])).toMatchObject({
    status: 0,
    stdout: '',
    stderr: expect.stringContaining(scene.path('data')),
  });
});
