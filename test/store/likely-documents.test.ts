import { extract } from '../../src/archive/parse/extract.ts';
import { useArchive } from '../support/archive.ts';
import { mail } from '../support/mail.ts';

const archive = useArchive();

test('a likely document is searchable only if the work adds it, and outlasts the removal of its former text', async () => {
  const { store } = archive;
  await archive.add(['a', 'b'].map((name) => mail({ id: `${name}@example.org`, body: 'Former.\n' })));
  const documents = async (body) => {
    const raw = mail({ id: 'any@example.org', body });
    return extract(
      [1, 2].map((id) => ({ id, raw, size: raw.length, received: 0 })),
      store.fullText.form,
    );
  };
  const replaceFirst = async (likely) =>
    store.write(async (db, fullText) => {
      await fullText.remove(db, [1]);
      await fullText.add(db, likely.slice(0, 1));
    }, likely);

  await replaceFirst(await documents('Latter.\n'));
  expect([await archive.find('former'), await archive.find('latter')]).toEqual([
    ['b@example.org'],
    ['a@example.org'],
  ]);
  await replaceFirst(await documents('Former.\n'));
  expect([await archive.find('former'), await archive.find('latter')]).toEqual([
    ['b@example.org', 'a@example.org'],
    [],
  ]);
});
