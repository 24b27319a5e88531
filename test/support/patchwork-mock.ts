import { once } from 'node:events';
import { createServer } from 'node:http';

const PER_PAGE = 2;

/** Splits a mail into the fields that Patchwork's API has for it. The signature is lost, as it is there. */
export function toPatchworkMail(id, raw, fields = {}) {
  const [head, ...rest] = raw.toString().split('\n\n');
  const headers = Object.fromEntries(head.split('\n').map((line) => line.split(/: (.*)/, 2)));
  const [content, diff = null] = rest
    .join('\n\n')
    .split('\n-- \n')[0]
    .split(/^(?=diff --git)/m, 2);
  return {
    id,
    msgid: headers['Message-ID'],
    date: '2020-03-02T10:00:00',
    name: headers.Subject,
    submitter: { id: 70, name: 'Ada Lovelace', email: 'ada@example.org' },
    headers,
    content: content.trim(),
    diff: diff?.replace(/\n?$/, '\n') ?? null,
    series: [],
    state: 'new',
    archived: false,
    commit_ref: null,
    delegate: null,
    comments: [],
    checks: [],
    ...fields,
  };
}

/** A Patchwork on loopback with the one project "fabric". `intercept` may answer a request itself, by returning true. */
export async function startPatchwork() {
  const mock: any = { patches: [], covers: [], bundles: [], requests: [], intercept: () => false };
  const project = (mock.project = { id: 7, link_name: 'fabric' });
  const server = createServer((request, response) => {
    const url = new URL(request.url, mock.url);
    mock.requests.push({ path: url.pathname, query: url.search, headers: request.headers });
    if (mock.intercept(url, response)) return;
    const [, root, kind, id, part] = url.pathname.split('/');
    if (root === 'bundle') {
      const { order } = mock.bundles.find(({ name }) => name === kind);
      return response.end(
        order
          .map((each) => `From patchwork Mon Mar  2 10:00:00 2020\nX-Patchwork-Id: ${each}\n\nText.\n\n`)
          .join(''),
      );
    }
    const all = kind === 'projects' ? [project] : mock[kind];
    const item = all?.find((each) => [String(each.id), each.link_name].includes(id));
    let answer = !id ? all : part ? item?.[part] : item;
    if (Array.isArray(answer)) {
      const page = Number(url.searchParams.get('page') ?? 1);
      // As behind a proxy, the server does not know its own address.
      if (page * PER_PAGE < answer.length)
        response.setHeader('Link', `<http://patchwork.invalid${url.pathname}?page=${page + 1}>; rel="next"`);
      answer = answer.slice((page - 1) * PER_PAGE, page * PER_PAGE);
    }
    response.writeHead(answer ? 200 : 404, { 'content-type': 'application/json' });
    response.end(JSON.stringify(answer ?? { detail: 'Not found.' }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  mock.url = `http://127.0.0.1:${(server.address() as any).port}/api/`;
  mock.close = () => {
    server.closeAllConnections();
    return once(server.close(), 'close');
  };
  return mock;
}

/** Gives each test of a file a Patchwork of its own. */
export function usePatchwork() {
  const current: any = {};
  beforeEach(async () => void (current.mock = await startPatchwork()));
  afterEach(() => current.mock.close());
  return new Proxy(current, {
    get: ({ mock }, name) => mock[name],
    set: ({ mock }, name, value) => Reflect.set(mock, name, value),
  });
}
