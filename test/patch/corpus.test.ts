import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Inputs } from '../../src/sources/files/inputs.ts';
import { counts, parse } from './parse.ts';

const CORPUS = resolve(process.env.PATCHTRAIL_SHARED ?? '../shared', 'corpus');
const isPresent = existsSync(CORPUS);
if (!isPresent) process.stderr.write(`Skipping real mail: no ${CORPUS}. Set PATCHTRAIL_SHARED.\n`);

async function recordsIn(path) {
  const records = [];
  for await (const found of await Inputs.find([resolve(CORPUS, path)])) {
    if ('skipped' in found) throw new Error(`${found.origin}: ${found.skipped}`);
    records.push(await parse(found.raw));
  }
  return records;
}

const pull = (scheme, ref) => ({
  kind: 'pull',
  pull: { url: expect.stringMatching(new RegExp(`^${scheme}://\\S+$`)), ref },
});
const patch = (...files) => ({ kind: 'patch', patch: { files } });
const changed = (added, removed) => ({ added, removed });
const RENAMED = { change: 'renamed', oldPath: expect.any(String) };
const NO_MARKUP = expect.stringMatching(/^(?![^]*<br>)/);
const NON_ASCII = expect.stringMatching(/^[^\ufffd]*ł[^\ufffd]*$/);

const NAMED_MAILS = {
  '0001-git-pull-request': pull('git', 'next'),
  '0002-git-pull-request-wrapped': pull('git', 'next'),
  '0003-git-pull-request-with-diff': {
    ...pull('git', 'x86-fixes-for-linus'),
    patch: { files: [changed(1, 4), changed(1, 1), changed(9, 1)] },
  },
  '0004-git-pull-request-git+ssh': pull('git\\+ssh', 'next'),
  '0005-git-pull-request-ssh': pull('ssh', 'next'),
  '0006-git-pull-request-http': pull('http', 'next'),
  '0007-cvs-format-diff': patch({ path: 'bfd/elf-bfd.h' }, changed(3, 0), changed(1, 0)),
  '0008-git-rename': patch(RENAMED, RENAMED),
  '0009-git-rename-with-diff': patch({ ...RENAMED, ...changed(1, 1) }, RENAMED),
  '0010-invalid-charset': patch(changed(1, 0)),
  '0011-no-newline-at-end-of-file': {
    patch: { diff: expect.stringMatching(/\\ No newline at end of file\n$/), damage: [] },
  },
  '0012-invalid-header-char': patch(changed(1, 1)),
  '0013-with-utf8-body': { patch: { diff: NON_ASCII } },
  '0014-with-unencoded-utf8-headers': { subject: NON_ASCII, from: { name: NON_ASCII } },
  '0015-with-invalid-utf8-headers': patch(changed(3, 1)),
  '0016-no-subject': { ...patch(RENAMED, RENAMED), subject: null },
  '0017-git-pull-request-git-2-14-3': pull('git', null),
  '0019-multipart-patch': { patch: { files: [changed(3, 1)], diff: NO_MARKUP } },
  '0020-multipart-comment': { kind: 'reply', patch: null },
  '0021-git-empty-new-file': patch({ change: 'added', ...changed(0, 0) }),
  '0022-git-mode-change': patch({ change: 'modified', ...changed(0, 0) }),
  '0023-git-pull-request-newline-in-url': pull('https', 'tags/v5.4-next-soc'),
  '0024-git-pull-request-trailing-space': pull('git', 'tags/davinci-for-v5.6/soc'),
  '0025-git-add-binary-file': patch({ change: 'added', binary: true }),
  '0026-git-add-mixed-binary-text-files': patch({ binary: true }, { binary: false, added: 3 }),
  '0027-git-modify-binary-file': patch({ change: 'modified', binary: true }),
};

const PAGES = [
  {
    name: 'perfmgr-num-ports',
    email: expect.stringMatching(/^hal\.rosenstock@/),
    expected: { title: 'opensm/PerfMgr: Change redir_tbl_size to num_ports for better clarity', damage: [] },
    files: ['opensm/include/opensm/osm_perfmgr.h +1 -1', 'opensm/opensm/osm_perfmgr.c +13 -13'],
  },
  {
    name: 'port-profile-names',
    email: expect.stringMatching(/^hal@xsigo/),
    expected: {
      title: 'osm_port_profile: Change some variable names for consistency',
      prefixes: ['TRIVIAL'],
      damage: [],
    },
    files: ['opensm/include/opensm/osm_port_profile.h +11 -11', 'opensm/opensm/main.c +5 -5'],
  },
  {
    name: 'dapl-vendor-comments',
    email: null,
    expected: { title: 'Eliminate vendor specific comments', damage: ['whitespace'] },
    files: ['dapl.h +4 -4', 'dapl_vendor.h +2 -2', 'dapl_ep_util.c +0 -3'],
  },
];

(isPresent ? describe : describe.skip)('real mail', () => {
  test.each([
    ['stgt-devel', 2044],
    ['socketcan-core', 243],
  ])('the pipermail archive of %s has %i mails', async (list, count) => {
    expect((await recordsIn(`pipermail/${list}`)).length).toBe(count);
  });

  test.each(Object.entries(NAMED_MAILS))('%s gives the expected record', async (name, record) => {
    expect(await recordsIn(`patchwork/mail/${name}.mbox`)).toMatchObject([record]);
  });

  test.each(PAGES)('the page $name gives its patch', async ({ name, email, expected, files }) => {
    const [record] = await recordsIn(`openib-pages/${name}.txt`);
    expect(record).toMatchObject({
      date: null,
      trailers: [{ key: 'Signed-off-by', name: 'Hal Rosenstock', email }],
      patch: expected,
    });
    expect(counts(record.patch)).toEqual(files);
  });
});
