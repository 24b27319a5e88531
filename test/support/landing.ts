import { join } from 'node:path';
import { addRepository } from '../../src/archive/repositories/repositories.ts';
import { syncRepository } from '../../src/archive/repositories/sync.ts';
import { useArchive } from './archive.ts';
import { mail, patchBody } from './mail.ts';
import { createRepository } from './repository.ts';

export const BEFORE = { date: '2020-01-01T00:00:00Z' };

/** A C file with functions that differ only in their number. */
export function source(name = 'port', count = 6) {
  const each = (at) =>
    `static int ${name}_${at}(struct ${name} *p)\n{\n\tint rc = ${at};\n\n\tif (p->state == ${at}) {\n\t\trc = reset_${at}(p);\n\t\tlog_${at}(p);\n\t}\n\n\treturn rc + ${at};\n}\n`;
  return Array.from({ length: count }, (_, at) => each(at)).join('\n');
}

/** Adds numbered lines to one function of a source file. */
export function withLines(word, count, text = source(), at = 2) {
  const lines = Array.from({ length: count }, (_, line) => `\t\tp->${word}[${line}]++;\n`);
  return text.replace(`\t\tlog_${at}(p);\n`, `$&${lines.join('')}`);
}

export const port = (text) => ({ 'src/port.c': text });

/** An archive with a list `dev`, and a repository with two source files. */
export function useProject() {
  const project = useArchive();
  beforeEach(() => {
    const repo = createRepository(join(project.folder, 'repo'));
    repo.commit('Start', { 'src/port.c': source(), 'lib/link.c': source('link') }, BEFORE);
    Object.assign(project, {
      repo,
      diffOf: (files) => repo.diffOf(files),
      patch: (id, title, files, fields = {}) =>
        mail({
          id: `${id}@example.org`,
          subject: `[PATCH] ${title}`,
          body: patchBody(project.diffOf(files)),
          ...fields,
        }),
      async sync(path = repo.folder, options = {}) {
        const { id } = await addRepository(project.store, { list: 'dev', path, ref: 'HEAD', ...options });
        return syncRepository(project.store, id);
      },
      /** The state of each mail, followed by the evidence of each of its landings. */
      outcomes: async () =>
        Object.fromEntries(
          (await project.records()).map(({ messageId, state, landed }) => [
            messageId.split('@')[0],
            [state, ...landed.map(({ evidence }) => evidence)].join(' '),
          ]),
        ),
      record: async (id) =>
        (await project.records()).find(({ messageId }) => messageId === `${id}@example.org`),
    });
  });
  return project;
}
