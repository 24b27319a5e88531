// Compares the answers of a Patchwork and of patchtrail field by field, on every route that reads. It writes nothing.
// Run migrate-patchwork first, so that the ids agree. Start patchtrail with PATCHTRAIL_RATE_LIMIT=0.
// PATCHWORK_TOKEN and PATCHTRAIL_TOKEN open people/ and users/. The exit status is 1 if equal diffs differ in hash.
import { parseArgs } from 'node:util';
import { Differences } from './support/differences.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { project: { type: 'string' }, examples: { type: 'string', default: '1' } },
});
if (positionals.length !== 2 || !values.project) {
  console.error(
    'usage: patchwork-compare.mjs PATCHWORK-API-URL PATCHTRAIL-API-URL --project NAME [--examples N]',
  );
  process.exit(2);
}

/** The older versions only leave fields out, which a few items show. */
const ITEMS_OF_OLDER_VERSIONS = 5;
const tokens = [process.env.PATCHWORK_TOKEN, process.env.PATCHTRAIL_TOKEN];
const servers = positionals.map((api, at) => ({ api: api.replace(/\/?$/, '/'), token: tokens[at] }));
const differences = new Differences();
const onBoth = (read, path) => Promise.all(servers.map((server) => read(server, path)));

async function get({ api, token }, path) {
  const headers = { accept: 'application/json', ...(token && { authorization: `Token ${token}` }) };
  const response = await fetch(api + path, { headers });
  const withoutHost = (text) => text.replaceAll(new URL(api).origin, '');
  const text = withoutHost(await response.text());
  const body = response.headers.get('content-type')?.includes('json') ? JSON.parse(text) : 'not JSON';
  return { status: response.status, link: withoutHost(response.headers.get('link') ?? ''), body };
}

async function getAll(server, path) {
  const items = [];
  for (let page = 1; ; page++) {
    const { body, link } = await get(
      server,
      `${path}${path.includes('?') ? '&' : '?'}per_page=250&page=${page}`,
    );
    if (Array.isArray(body)) items.push(...body);
    if (!link.includes('rel="next"')) return items;
  }
}

const routeOf = (path) => path.replace(/\?.*/, '').replace(/\/\d+(?=\/)/g, '/N');

async function compareOne(path, route = routeOf(path)) {
  const answers = await onBoth(get, path);
  differences.compare(route, path, ...answers);
  return answers.map(({ body }) => body);
}

/** Pairs the items of a list by a key, compares the pairs, and returns Patchwork's item of each. */
async function compareList(path, keyOf = ({ id }) => id) {
  const [theirs, ours] = (await onBoth(getAll, path)).map(
    (items) => new Map(items.map((item) => [keyOf(item), item])),
  );
  for (const key of new Set([...theirs.keys(), ...ours.keys()]))
    differences.compare(routeOf(path), `${path} ${key}`, theirs.get(key), ours.get(key));
  return [...theirs].flatMap(([key, item]) => (ours.has(key) ? item : []));
}

/** Compares which of the items that both servers have a filter finds, and in which order. */
async function compareQuery(kind, query, shared) {
  const known = new Set(shared.map(({ id }) => id));
  const found = (await onBoth(getAll, `${kind}/?${query}`)).map((items) => {
    const ids = items.flatMap(({ id }) => (known.has(id) ? id : []));
    const members = ids.toSorted((a, b) => a - b).join();
    return { count: ids.length, members, ...(query.startsWith('order=') && { order: ids.join() }) };
  });
  differences.compare(`${kind}/?${query.replace(/^(?!order)(\w+)=.*/, '$1=')}`, query, ...found);
}

const byMsgid = ({ msgid }) => msgid;
const inProject = `?project=${encodeURIComponent(values.project)}`;
const lists = {
  projects: await compareList('projects/', ({ link_name }) => link_name),
  users: await compareList('users/', ({ username }) => username),
  people: await compareList('people/', ({ email }) => email?.toLowerCase()),
  patches: await compareList(`patches/${inProject}`, byMsgid),
  covers: await compareList(`covers/${inProject}`, byMsgid),
  series: await compareList(`series/${inProject}`),
  bundles: await compareList(`bundles/${inProject}`),
};
await compareList(`events/${inProject}`, ({ category, payload: { patch, cover, series, comment, check } }) =>
  [category, (comment ?? patch ?? cover)?.msgid ?? series?.id, check?.context, check?.state].join(' '),
);

const hashes = {
  'same diff, same hash': 0,
  'same diff, other hash': 0,
  'other diff, same hash': 0,
  'other diff, other hash': 0,
};
for (const version of ['', '1.0/', '1.1/', '1.2/', '1.3/']) {
  await compareOne(version, `${version} index`);
  for (const [kind, items] of Object.entries(lists)) {
    for (const { id } of version ? items.slice(0, ITEMS_OF_OLDER_VERSIONS) : items) {
      const path = `${version}${kind}/${id}/`;
      const [theirs, ours] = await compareOne(path);
      if (kind !== 'patches' && kind !== 'covers') continue;
      const [comment] = await compareList(`${path}comments/`, byMsgid);
      if (comment) await compareOne(`${path}comments/${comment.id}/`);
      if (kind === 'covers') continue;
      const [check] = await compareList(`${path}checks/`, ({ context, state }) => `${context} ${state}`);
      if (check) await compareOne(`${path}checks/${check.id}/`);
      const [diff, hash] = ['diff', 'hash'].map((field) =>
        theirs[field] === ours[field] ? 'same' : 'other',
      );
      if (!version) hashes[`${diff} diff, ${hash} hash`]++;
    }
  }
}

const patch = lists.patches.find(({ delegate, series }) => delegate && series.length > 0) ?? lists.patches[0];
const cover = lists.covers[0];
const middle = lists.patches[lists.patches.length >> 1];
const dates = [`since=${middle?.date}`, `before=${middle?.date}`];
const orders = (...fields) => fields.flatMap((field) => [`order=${field}`, `order=-${field}`]);
const words = `q=${encodeURIComponent(middle?.name.split(' ').at(-1))}`;
const ofMail = (mail) => [
  `submitter=${mail?.submitter.id}`,
  `submitter=${encodeURIComponent(mail?.submitter.email)}`,
  `series=${mail?.series[0]?.id}`,
  `msgid=${encodeURIComponent(mail?.msgid.slice(1, -1))}`,
];
// prettier-ignore
const QUERIES = {
  patches: [
    ...ofMail(patch), ...dates, words, `hash=${patch?.hash}`, `delegate=${patch?.delegate?.id}`,
    `delegate=${patch?.delegate?.username}`, 'state=rejected', 'state=4&state=5', 'state=Changes%20Requested',
    'archived=true', 'archived=False', ...orders('id', 'date', 'name'),
  ],
  covers: [...ofMail(cover), ...dates, words, ...orders('id', 'date', 'name')],
  series: [`submitter=${patch?.submitter.id}`, ...dates, words, ...orders('id', 'date', 'name')],
  bundles: ['public=true', `owner=${lists.bundles[0]?.owner.username}`, ...orders('id', 'name')],
};
for (const [kind, queries] of Object.entries(QUERIES))
  for (const query of queries) await compareQuery(kind, query, lists[kind]);

// prettier-ignore
const MISTAKES = [
  'patches/999999999/', 'patches/999999999/checks/', 'patches/999999999/comments/', 'series/999999999/',
  'projects/no-such-project/', 'patches/?project=no-such-project', 'patches/?page=999999', 'patches/?page=x',
  'patches/?state=no-such-state', 'patches/?since=soon', 'events/?category=no-such-category',
];
for (const path of MISTAKES) await compareOne(path, path);
const links = await onBoth(get, 'covers/?page=2&per_page=1');
differences.compare(
  'Link',
  'covers/',
  ...links.map(({ link }) => ({ link: link?.replace(/cursor=[\w-]+&/, '') })),
);

console.log(differences.report(Number(values.examples)).join('\n'));
console.table(hashes);
if (hashes['same diff, other hash'] > 0) process.exitCode = 1;
