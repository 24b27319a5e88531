import { createRepository } from './repository.ts';

const lines = (word) => Array.from({ length: 12 }, (_, at) => `\t${word}_${at}(port, ${at});\n`).join('');
export const TRACED = { 'lib/link.c': lines('log').replace('log_5', 'trace_5') };
export const RETIMED = { 'src/clock.c': lines('tick').replace('tick_5', 'tock_5') };

/** The repository of the archives in test/fixtures/formats. Its commits have the same ids wherever it is made. */
export function createSampleRepository(folder) {
  const repo = createRepository(folder);
  const files = { 'lib/link.c': lines('log'), 'src/clock.c': lines('tick'), 'src/port.c': lines('port') };
  repo.commit('Start', files, { date: '2020-01-01T00:00:00Z' });
  return { ...repo, landTrace: () => repo.commit('link: trace', TRACED) };
}
