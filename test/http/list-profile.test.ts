import { join } from 'node:path';
import { postingAddressOf } from '../../src/archive/read/lists.ts';
import { setList } from '../../src/archive/tracking/lists.ts';
import { triage } from '../../src/archive/tracking/triage.ts';
import { patchtrail, startDaemon } from '../support/cli.ts';
import { mail, series } from '../support/mail.ts';
import { useServedArchive } from '../support/served-archive.ts';

const site = useServedArchive();
const page = async (path) => (await site.call(path)).text();

async function tabsOf(path) {
  const [nav] = /<nav class="tabs" aria-label="Views">.*?<\/nav>/s.exec(await page(path));
  return [...nav.matchAll(/<a ([^>]*)>([^<]*)/g)].map(([, attributes, label]) =>
    attributes.includes('aria-current') ? `[${label}]` : label,
  );
}

test('the API and the pages show what a list says of itself, as text', async () => {
  await site.add([mail({ id: 'hello@example.org' })]);
  expect(await postingAddressOf(site.store.read, 'dev')).toBeNull();
  const profile = { description: '<b>Ports</b>', subscribe: 'https://example.org/join', clonable: true };
  await setList(site.store, 'dev', { ...profile, address: 'Dev@Example.org' });
  expect(await postingAddressOf(site.store.read, 'dev')).toBe('dev@example.org');
  expect((await site.json('/api/v1/lists')).items).toMatchObject([
    { ...profile, address: 'dev@example.org' },
  ]);
  for (const path of ['/', '/dev/', '/dev/?view=activity'])
    for (const part of [
      '&lt;b>Ports',
      '"mailto:dev@example.org"',
      `"${profile.subscribe}"`,
      '"/dev/_/clone"',
    ])
      expect(await page(path)).toContain(part);
  expect(await page('/dev/_/clone')).toContain(`public-inbox-clone ${site.url}/dev/ dev`);
});

test.each([
  [{ description: 'two\nlines' }, 'expected a description of one line'],
  [{ address: 'dev@example.org?bcc=x' }, 'expected an address'],
  [{ subscribe: 'javascript:alert(1)' }, 'expected an https, http or mailto URL'],
  [{}, 'give a description'],
])('%j is refused', (change, message) => expect(setList(site.store, 'dev', change)).rejects.toThrow(message));

test('a list has only the tabs that show something, and without patches it opens on its discussions', async () => {
  await site.add([mail({ id: 'hello@example.org' })], 'talk');
  await site.add(series('port'));
  expect(await tabsOf('/talk/')).toEqual(['[Discussions]', 'All mail', 'Activity']);
  expect(await tabsOf('/talk/?view=open')).toContain('[Open series]');
  const withSeries = ['[Queue]', 'Discussions', 'Open series', 'All series', 'All mail', 'Activity'];
  expect(await tabsOf('/dev/')).toEqual(withSeries);
  expect(await tabsOf('/all/')).toEqual(withSeries);

  await triage(site.store, [{ messageId: 'port-1@example.org', wholeSeries: true }], {
    state: 'rejected',
    by: 'max',
  });
  const body = `The following changes since commit ${'a'.repeat(40)}:\n\n  Start (2020-03-01 10:00:00 +0000)\n\nare available in the Git repository at:\n\n  https://git.example.org/port.git next\n\nfor you to fetch changes up to ${'b'.repeat(40)}:\n`;
  await site.add([mail({ id: 'pull@example.org', subject: '[GIT PULL] ports', body })]);
  expect(await tabsOf('/dev/')).toEqual([
    '[Queue]',
    'Discussions',
    'All series',
    'Open pull requests',
    'All mail',
    'Activity',
  ]);
});

test('the commands set and unset, and every page has the name and privacy link of the site', async () => {
  const env = { PATCHTRAIL_DATA: join(site.folder, 'own') };
  const list = async (...args) => JSON.parse((await patchtrail(['list', ...args, '--json'], { env })).stdout);
  await list('set', 'Dev', '--description', 'Ports', '--address', 'dev@example.org', '--clonable');
  await list('set', 'dev', '--no-address');
  expect(await list('show')).toMatchObject([
    { name: 'dev', description: 'Ports', address: null, clonable: true },
  ]);

  const identity = {
    PATCHTRAIL_SITE_NAME: 'Fabric lists',
    PATCHTRAIL_PRIVACY_URL: 'https://example.org/privacy',
  };
  const daemon = await startDaemon({ ...env, ...identity }, ['run', '--role', 'api']);
  try {
    for (const path of ['/', '/all/', '/nothing/here/'])
      expect(await (await daemon.get(path)).text()).toMatch(
        /· Fabric lists<\/title>.*"https:\/\/example.org\/privacy">Privacy/s,
      );
  } finally {
    await daemon.stop();
  }
});
