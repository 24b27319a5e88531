import { linkOrigin, readSettings } from '../../src/settings/settings.ts';

test.each([
  [{ PATCHTRAIL_HOST: '0.0.0.0' }, undefined, 'http://127.0.0.1:7480'],
  [{ PATCHTRAIL_HOST: '::' }, 'http://[::]:81', 'http://[::1]:81'],
  [{ PATCHTRAIL_HOST: 'lists.example.org' }, undefined, 'http://lists.example.org:7480'],
  [{ PATCHTRAIL_PUBLIC_URL: 'https://example.org' }, 'http://0.0.0.0:81', 'https://example.org'],
])('payloads link to an address that can be reached (%j)', async (env, listening, origin) => {
  expect(linkOrigin(await readSettings(env), listening)).toBe(origin);
});
