import { hash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';

/** One mail as pipermail appends it to a volume. */
export function pipermailMail(
  name,
  { body = `This is ${name}.\n`, date = 'Mon, 02 Mar 2020 10:00:00 +0000', subject = name } = {},
) {
  const header = `From: ada at example.org (Ada)\nDate: ${date}\nSubject: ${subject}\nMessage-ID: <${name}@example.org>`;
  return `From ada at example.org  Mon Mar  2 10:00:00 2020\n${header}\n\n${body}\n`;
}

/** The note that pipermail leaves in an attachment's place. */
export function scrubbedNote(url, bytes, { name = 'fix.patch', type = 'text/x-patch' } = {}) {
  const fields = `Name: ${name}\nType: ${type}\nSize: ${Buffer.byteLength(bytes)} bytes\nDesc: not available\nURL: <${url}>`;
  return `-------------- next part --------------\nA non-text attachment was scrubbed...\n${fields}\n`;
}

/** A web server on loopback. It notes each request as "STATUS PATH". */
export async function startServer(handle) {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    handle(request, response);
    requests.push(`${response.statusCode} ${request.url.replace('/pipermail/dev/', '')}`.trim());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  return { origin: `http://127.0.0.1:${(server.address() as any).port}`, requests, close };
}

/** A pipermail archive on loopback. `intercept(path, response)` answers in its place by returning something true. */
export async function startPipermail() {
  const files = new Map();
  function index() {
    const names = new Set([...files.keys()].flatMap((path) => /^([^/]+)\.txt/.exec(path)?.[1] ?? []));
    const rows = [...names].reverse().map((name) => {
      const file = files.has(`${name}.txt.gz`) ? `${name}.txt.gz` : `${name}.txt`;
      const link = `<A href="${file}">[ Text ${files.get(file).length} bytes ]</a>`;
      return `<tr><td>${name}:</td><td><A href="${name}/thread.html">[ Thread ]</a></td><td>${link}</td></tr>`;
    });
    return `<HTML><BODY><a href="/mailman/listinfo/dev">About</a><table>${rows.join('\n')}</table></BODY></HTML>`;
  }
  const server = await startServer((request, response) => {
    const path = request.url.replace('/pipermail/dev/', '');
    if (site.intercept?.(path, response, request)) return;
    const body = path === '' ? index() : files.get(path);
    if (body === undefined) return response.writeHead(404).end('<html>Not found');
    if (!site.hasValidators) return response.end(body);
    const etag = `"${hash('sha1', body)}"`;
    if (request.headers['if-none-match'] === etag) return response.writeHead(304).end();
    response.writeHead(200, { etag }).end(body);
  });
  const site = {
    ...server,
    url: `${server.origin}/pipermail/dev/`,
    files,
    hasValidators: true,
    intercept: null as any,
    append: (volume, text) => void files.set(`${volume}.txt`, (files.get(`${volume}.txt`) ?? '') + text),
    /** Does what Mailman's nightly job does. */
    gzip() {
      for (const [path, text] of files)
        if (/^[^/]+\.txt$/.test(path)) files.set(`${path}.gz`, gzipSync(text));
    },
  };
  return site;
}

/** A volume's date.html. Each entry is a number, a subject and an author, as HTML. */
export function datePage(...entries) {
  const items = entries.map(
    ([number, subject, author = 'Ada']) =>
      `<LI><A HREF="${String(number).padStart(6, '0')}.html">${subject}\n</A><A NAME="${number}">&nbsp;</A>\n<I>${author}\n</I>\n`,
  );
  const sorts = '<ul><li><a href="thread.html#start">[ thread ]</a></li></ul>';
  return `<HTML><BODY>${sorts}<b>Starting:</b> <i>Mon Mar 2</i><ul>${items.join('\n')}</ul><b>Last:</b> <i>Mon Mar 2</i>${sorts}`;
}
