import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/** A webhook receiver on loopback. `answer` gets the response and the number of the call, from 1. */
export async function startReceiver(answer: any = (response) => response.end()) {
  const calls = [];
  const server = createServer((request, response) => {
    text(request).then(
      (body) => {
        const call = { path: request.url, headers: request.headers, body, event: JSON.parse(body), response };
        answer(response, calls.push(call), call);
      },
      // The sender was killed halfway.
      () => {},
    );
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as any;
  return {
    port,
    url: `http://127.0.0.1:${port}/hook`,
    calls,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
