// Debian's git-pw and b4, unmodified, and set up to know only the server under test.
import { mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { diff, mail, series } from '../support/mail.ts';
import { startProcess } from '../support/processes.ts';
import { createRepository } from '../support/repository.ts';
import { messageIdsIn, useServedArchive } from '../support/served-archive.ts';

const site = useServedArchive();
const [PORT_1, PORT_2] = ['port-1@example.org', 'port-2@example.org'];
const review = mail({
  id: 'review@example.org',
  from: 'Bo Reviewer <bo@example.org>',
  subject: 'Re: [PATCH 1/2] port',
  parents: ['port-0@example.org', PORT_1],
  body: 'Reviewed-by: Bo Reviewer <bo@example.org>\n',
});
let repository, token, first, second;

beforeEach(async () => {
  await site.add([...series('port'), review]);
  token = await site.token('max', 'state', { email: 'max@example.org' });
  [first, second] = [await site.patch(PORT_1), await site.patch(PORT_2)];
  repository = createRepository(mkdtempSync(join(site.folder, 'checkout-')));
  const source = '{\nint tbl_size;\n}\n';
  repository.commit('Start', { 'src/port-1.c': source, 'src/port-2.c': source });
  const settings = {
    'user.name': 'Max Maintainer',
    'user.email': 'max@example.org',
    'pw.server': `${site.url}/api/1.3`,
    'pw.project': 'dev',
    'pw.token': token,
    'b4.midmask': `${site.url}/all/%s`,
    'b4.linkmask': `${site.url}/all/%s`,
    'b4.searchmask': `${site.url}/all/?x=m&t=1&q=%s`,
    'b4.attestation-policy': 'off',
    'b4.pw-url': site.url,
    'b4.pw-key': token,
    'b4.pw-project': 'dev',
    'b4.pw-review-state': 'under-review',
    'b4.pw-accept-state': 'accepted',
    'b4.pw-discard-state': 'deferred',
  };
  repository.gitSteps(Object.entries(settings).map((setting) => ['config', ...setting]));
});

async function run(command, ...args) {
  const env = { ...repository.env, TMPDIR: site.folder, GIT_PAGER: 'cat', PAGER: 'cat' };
  const program = startProcess(command, args.map(String), { cwd: repository.folder, env });
  program.child.stdin.end();
  if ((await program.ended) !== 0) throw new Error(program.stderr());
  return program.stdout().toString() + program.stderr();
}
const pw = (...args) => run('git-pw', ...args);
const savedBy = (output) => readFileSync(/Downloaded \w+ to (.*)/.exec(output)[1], 'utf8');
const applied = () => repository.git(['log', '--reverse', '--format=%s']).match(/part \d/g);

test('git-pw lists, shows and downloads', async () => {
  const listed = await pw('patch', 'list', '--submitter', 'Lovelace', '--format', 'csv', '2/2');
  expect(listed).toContain(`"${second.id}"`);
  expect(listed).not.toContain(`"${first.id}"`);
  const basic = ['--server', site.url, '--token', '', '--username', 'max', '--password', token];
  expect(await pw(...basic, 'series', 'list')).toContain('port: rework the driver');
  expect(await pw('series', 'show', first.series[0].id)).toContain('2 of 2');
  expect(await pw('patch', 'show', first.id)).toContain(`<${PORT_1}>`);
  expect(messageIdsIn(savedBy(await pw('patch', 'download', second.id)))).toEqual([PORT_2]);
  expect(savedBy(await pw('patch', 'download', '--diff', second.id))).toBe(diff('src/port-2.c'));
});

test.each(['patch', 'series'])(
  'git-pw applies a %s with all that it needs, and with its reviews',
  async (kind) => {
    await pw(kind, 'apply', kind === 'patch' ? second.id : second.series[0].id);
    expect(applied()).toEqual(['part 1', 'part 2']);
    expect(repository.git(['log', '-1', 'HEAD~'])).toContain('Reviewed-by: Bo Reviewer');
  },
);

test('git-pw updates and delegates', async () => {
  const fields = ['--state', 'accepted', '--commit-ref', 'abc1234', '--archived', 'true'];
  await pw('patch', 'update', ...fields, '--delegate', 'max@example.org', first.id);
  expect(await site.json(first.url)).toMatchObject({
    state: 'accepted',
    commit_ref: 'abc1234',
    archived: true,
    delegate: { username: 'max' },
  });
  const listed = await pw('patch', 'list', '--state', 'accepted', '--archived', '--delegate', 'max');
  expect(listed).toContain('part 1');
  expect(listed).not.toContain('part 2');
});

test('git-pw makes, changes, applies and deletes a private bundle', async () => {
  await pw('bundle', 'create', 'for next', first.id);
  const [{ id }] = await site.json('/api/bundles/', { token });
  await pw('bundle', 'add', id, second.id);
  await pw('bundle', 'apply', 'for next');
  expect(applied()).toEqual(['part 2', 'part 1']);
  await pw('bundle', 'update', '--public', '--name', 'fixes', '--patch', first.id, id);
  expect(await site.json(`/api/bundles/${id}/`)).toMatchObject({
    name: 'fixes',
    patches: [{ id: first.id }],
  });
  expect(await pw('bundle', 'list', '--owner', 'max')).toContain('fixes');
  await pw('bundle', 'delete', id);
  expect(await site.json('/api/bundles/', { token })).toEqual([]);
});

test('b4 sets the states of a series that it fetches, and of one that it thanks for', async () => {
  const states = async () => [(await site.json(first.url)).state, (await site.json(second.url)).state];
  await run('b4', 'shazam', PORT_1);
  expect(await states()).toEqual(['under-review', 'under-review']);
  await run('b4', 'ty', '--thank-for', 'all', '--outdir', site.folder);
  expect(await states()).toEqual(['accepted', 'accepted']);
});
