import { useProject } from '../support/landing.ts';

const project = useProject();
const [FIRST, SECOND] = ['1', '2'].map((byte) => btoa(byte.repeat(32)));

async function storedKeys() {
  const rows = await project.store.read.selectFrom('repository_keys').selectAll().execute();
  return rows.map(({ address, key }) => `${address} ${key}`).sort();
}

test("each sync takes the ed25519 keys at the repository's tip", async () => {
  project.repo.commit('Add keys', {
    '.keys/ed25519/example.org/ada/default': `${FIRST}\n`,
    '.keys/ed25519/example.org/ada/20200101': FIRST,
    '.keys/ed25519/example.org/Grace%2Bdev/default': SECOND,
    '.keys/ed25519/example.org/eve/default': 'not a key',
    '.keys/ed25519/example.org/%ff/default': FIRST,
    '.keys/ed25519/example.org/a%00/default': FIRST,
    '.keys/ed25519/example.org/README': FIRST,
    '.keys/openpgp/example.org/alan/default': FIRST,
  });
  await project.sync();
  expect(await storedKeys()).toEqual([`ada@example.org ${FIRST}`, `grace+dev@example.org ${SECOND}`]);

  project.repo.commit('Revoke a key', { '.keys/ed25519/example.org/Grace%2Bdev/default': null });
  await project.sync();
  expect(await storedKeys()).toEqual([`ada@example.org ${FIRST}`]);
});
