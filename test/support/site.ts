import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { patchtrail, startDaemon } from './cli.ts';
import { newArchiveSettings } from './database.ts';
import { mbox } from './mail.ts';

export const EXAMPLE_MBOX = fileURLToPath(new URL('../../examples/fabric-dev.mbox', import.meta.url));

/** Serves the example list to all tests of a file, beside a list `dev` of the mails that `makeMails` gives. */
export function useSite(makeMails = (_folder): any[] => [], settings = {}) {
  const site: any = {};
  beforeAll(async () => {
    site.folder = mkdtempSync(join(tmpdir(), 'patchtrail-test-'));
    const env = { ...(await newArchiveSettings(site.folder)), ...settings };
    site.env = env;
    site.run = (args, input = '') => patchtrail(args, { env, input });
    await site.run(['import', '--list', 'fabric-dev', EXAMPLE_MBOX]);
    const mails = makeMails(site.folder);
    if (mails.length > 0) await site.run(['import', '--list', 'dev', '-'], mbox(mails));
    Object.assign(site, await startDaemon(env));
    site.json = async (path) => (await site.get(`/api/v1${path}`)).json();
  });
  afterAll(async () => {
    await site.stop?.();
    rmSync(site.folder, { recursive: true, force: true });
  });
  return site;
}
