import { gunzipSync } from 'node:zlib';
import { redact } from '../../src/archive/admin/redact.ts';
import { removeMail } from '../../src/archive/admin/remove.ts';
import { hideMail } from '../../src/archive/moderation/hide.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { createToken } from '../../src/archive/access/tokens.ts';
import { replaceSession } from '../../src/archive/access/sessions.ts';
import { tie } from '../../src/archive/contributors/addresses.ts';
import { withdrawSeries } from '../../src/archive/contributors/own-series.ts';
import { askToSignIn } from '../../src/archive/contributors/sign-in.ts';
import { addWatch } from '../../src/archive/contributors/watches.ts';
import { inTransaction } from '../../src/archive/transaction.ts';
import { setList } from '../../src/archive/tracking/lists.ts';
import { triage } from '../../src/archive/tracking/triage.ts';
import { TABLES } from '../../src/store/tables.ts';
import { listGetRoutes, pathsOf } from '../support/every-route.ts';
import { port, withLines } from '../support/landing.ts';
import { mail, patchBody } from '../support/mail.ts';
import { useServedProject } from '../support/served-project.ts';

const project = useServedProject();
const PERSON = 'Zoë Quarrington <zq@home.example.org>';
const OWN_ID = '20200302.17-1-zq@home.example.org';
const NAME = /Quarrington|zq(@|%40)home/i;
const HIDDEN = /xylophone|spammer/i;
const QUERIES = [
  '',
  'q=port',
  'q=port&x=A',
  'q=port&x=m',
  'view=all',
  'view=discussions',
  'view=queue&q=port',
];

function mails() {
  const reply = (id, from, body, parents = ['p@example.org']) =>
    mail({ id, from, subject: 'Re: [PATCH] port: count', parents, body, headers: { Cc: PERSON } });
  const spammer = 'A Spammer <spammer@example.org>';
  const change = (word) => project.diffOf(port(withLines(word, 3)));
  return [
    project.patch('p', 'port: count', {}, { body: `Reported-by: ${PERSON}\n${patchBody(change('counts'))}` }),
    reply(OWN_ID, PERSON, `Fine.\n\nReviewed-by: ${PERSON}\n`),
    reply(
      'r@example.org',
      'Bob <bob@example.org>',
      `Zoë\nQuarrington wrote:\n> Fine.\n\nAcked-by: Bob <bob@example.org>\n`,
      ['p@example.org', OWN_ID],
    ),
    reply('ad@example.org', spammer, `A xylophone for the port.\n\nTested-by: ${spammer}\n`),
    project.patch(
      'junk',
      'port: xylophone',
      {},
      { from: spammer, body: patchBody(change('xylophone'), spammer) },
    ),
  ];
}

/** Returns a function that gives the routes whose answers match, as a user who is no moderator gets them. */
async function prepareAsking(commit) {
  const { token } = await createToken(project.store, 'max', ['read', 'state', 'checks']);
  const headers = { authorization: `Bearer ${token}` };
  const json = async (path) => (await project.get(`/api/${path}`, { headers })).json();
  const idsAt = async (path) => (await json(`${path}/`)).map(({ id }) => id);
  const post = { method: 'POST', headers: { ...headers, 'content-type': 'application/json' } };
  const patches = ['p@example.org', 'junk@example.org'];
  const body = JSON.stringify({ name: 'all', list: 'dev', public: true, patches });
  const bundle = [(await (await project.get('/api/v1/bundles', { ...post, body })).json()).id];
  const [patch, series, people] = [await idsAt('patches'), await idsAt('series'), await idsAt('people')];
  const messageId = [...patches, 'r@example.org', 'ad@example.org'];
  const parameters = {
    idOf: { patch, series, people, bundle, cover: [1], project: ['dev'], webhook: [1], user: [1] },
    rests: { static: 'swagger-ui.css', patch: 'junk@example.org/', cover: 'junk@example.org/' },
    values: {
      messageId,
      bundle,
      comment: (await Promise.all(patch.map((id) => idsAt(`patches/${id}/comments`)))).flat(),
      email: ['ada@example.org', 'bob@example.org'],
      role: ['authored', 'reviewed'],
      commit: [commit],
      version: ['1.3'],
      list: ['dev'],
      index: [0],
      owner: ['max'],
      name: ['all'],
      check: [1],
      copy: [1, 4, 5],
      epoch: ['0.git'],
      side: ['before', 'after'],
      file: [1],
    },
  };
  const routes = await listGetRoutes(project.store);
  return async function ask(...patterns) {
    const found = patterns.map(() => new Set());
    for (const route of routes) {
      const queries = /^\/:list\/$/.test(route)
        ? QUERIES
        : route.endsWith('v1/why')
          ? [`list=dev&commit=${commit}`]
          : [''];
      for (const path of pathsOf(route, parameters))
        for (const query of queries) {
          const response = await project.get(`${path}?${query}`, { headers, redirect: 'manual' });
          expect([path, response.status]).not.toEqual([path, 500]);
          const bytes = Buffer.from(await response.arrayBuffer());
          const text = (bytes[0] === 0x1f ? gunzipSync(bytes) : bytes).toString();
          for (const [at, pattern] of patterns.entries()) if (pattern.test(text)) found[at].add(route);
        }
    }
    return found.map((some) => [...some]);
  };
}

/** Leaves a person's address wherever a contributor's can be, also in the history of a series that stays. */
async function actAsContributor(address) {
  const { store } = project;
  await askToSignIn(store, address, { back: '/' });
  await addWatch(store, address, { kind: 'path', what: 'src/', format: 'mail' });
  await inTransaction(store, async (tx) => {
    await replaceSession(tx, { token: null, address }, '');
    await tie(tx.db, address, 'ada@example.org');
  });
  await withdrawSeries(store, 'p@example.org', { address });
  await triage(store, [{ messageId: 'p@example.org', wholeSeries: false }], { state: 'new', by: 'max' });
}

async function cloned(url) {
  await project.git('fetch', '--prune', url, '+refs/*:refs/theirs/*');
  return project.git('log', '--patch', '--format=fuller', '--glob=refs/theirs');
}

test('no GET route gives a hidden mail or a redacted name', async () => {
  const { store } = project;
  await project.sync(undefined, { publish: true });
  await project.add(mails(), 'dev', true);
  await setList(store, 'dev', { clonable: true });
  await triage(store, [{ messageId: 'p@example.org', wholeSeries: false }], {
    state: 'under-review',
    note: 'Ask Zoe Quarrington',
    by: 'max',
  });
  await actAsContributor('zq@home.example.org');
  const ask = await prepareAsking(project.repo.git(['rev-parse', 'HEAD']).trim());
  for (const routes of await ask(HIDDEN, NAME)) expect(routes.length).toBeGreaterThan(30);
  for (const url of [project.gitUrl, `${project.url}/dev/git/0.git`]) expect(await cloned(url)).toMatch(NAME);

  await hideMail(store, ['ad@example.org', 'junk@example.org'], { by: 'max' });
  await removeMail(store, [OWN_ID]);
  expect(await redact(store, extract, [PERSON], { by: 'max' })).toMatchObject({ keptIds: [] });

  const [hidden, named, kept] = await ask(HIDDEN, NAME, /Reported-by: Redacted/);
  expect({ hidden, named }).toEqual({ hidden: [], named: [] });
  expect(kept.length).toBeGreaterThan(5);
  expect(await cloned(`${project.url}/dev/git/0.git`)).not.toMatch(NAME);
  const refs = await cloned(project.gitUrl);
  expect([NAME.test(refs), HIDDEN.test(refs), refs.includes('Reported-by: Redacted')]).toEqual([
    false,
    false,
    true,
  ]);
  expect((await (await project.get('/api/v1/lists')).json()).items).toMatchObject([{ messages: 2 }]);

  const naming = [];
  for (const table of TABLES.keys())
    if (NAME.test(JSON.stringify(await store.read.selectFrom(table).selectAll().execute())))
      naming.push(table);
  expect(naming).toEqual(['redactions']);
}, 120_000);
