import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { repairPatch } from '../../src/archive/repair/repair.ts';
import { addRepository } from '../../src/archive/repositories/repositories.ts';
import { readRaw, requireMail } from '../../src/archive/read/mail.ts';
import { openArchive } from './archive.ts';
import { BEFORE, source } from './landing.ts';
import { mail, patchBody } from './mail.ts';
import { createRepository } from './repository.ts';

export const LONG =
  '\t\tp->total = count_the_resets(p->first_counter, p->second_counter) - offset_of(p) + 1;\n';
export const EDITED = source()
  .replace('rc = reset_1(p);', 'rc = restart_1(p, 0);')
  .replace('\t\tlog_4(p);\n', `$&\t\tif (rc)\n\t\t\tgoto out;\n${LONG}`);

function replaceFolder(folder, original) {
  rmSync(folder, { recursive: true, force: true });
  cpSync(original, folder, { recursive: true });
}

/**
 * One archive and one linked repository for a whole file, since starting git is what takes the time. The
 * repository is put back from a copy after each test.
 */
export function useRepair() {
  const project: any = {};
  const folder = (name) => join(project.folder, name);
  let sent = 0;
  beforeAll(async () => {
    Object.assign(project, await openArchive());
    const repo = createRepository(folder('repo'));
    rmSync(join(repo.folder, '.git/hooks'), { recursive: true, force: true });
    repo.commit('Start', { 'src/port.c': source(), 'lib/link.c': source('link') }, BEFORE);
    replaceFolder(folder('start'), repo.folder);
    await addRepository(project.store, { list: 'dev', path: repo.folder, ref: 'HEAD' });
    Object.assign(project, { repo, diffOf: (files) => repo.diffOf(files) });
  });
  afterEach(() => replaceFolder(project.repo.folder, folder('start')));
  afterAll(() => project.close());

  async function repair(diff, options = {}, fields = {}) {
    const id = `p${sent++}@example.org`;
    const raw = mail({ id, subject: `[PATCH] Restart ${sent}`, body: patchBody(`${diff}\n`), ...fields });
    await project.add([raw]);
    const row = await requireMail(project.store.read, id);
    const repaired = await repairPatch(project.store, { row, ...options });
    expect(await readRaw(project.store.read, row.id)).toEqual(raw);
    return repaired;
  }

  /** The files after git has applied a repair to a copy of the checkout. */
  function applied({ diff, files }) {
    const copy = folder('applied');
    replaceFolder(copy, project.repo.folder);
    project.repo.git(['-C', copy, 'apply', '--whitespace=nowarn'], { input: diff });
    const read = (file) => (existsSync(file) ? readFileSync(file, 'utf8') : null);
    return Object.fromEntries(files.map(({ path }) => [path, read(join(copy, path))]));
  }
  return { project, repair, applied };
}
