import { createMcpHandler } from '@modelcontextprotocol/server';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Context, Server } from '../http/context.ts';
import { HttpError, publicMessage, statusOf } from '../http/errors.ts';
import { archiveUrlOf, originOf } from '../http/origin.ts';
import { addRoutes } from '../http/server.ts';
import { MAX_DIFF_BYTES } from '../archive/why/similar.ts';
import './reads.ts';
import { createMcpServer } from './server.ts';

/** JSON-RPC leaves this code to the server. */
const SERVER_ERROR = -32_000;

function sendRpcError(error: Error, request: FastifyRequest, reply: FastifyReply): void {
  if (statusOf(error) === 500) request.log.error({ err: error }, 'a request failed');
  void reply
    .code(statusOf(error))
    .send({ jsonrpc: '2.0', id: null, error: { code: SERVER_ERROR, message: publicMessage(error) } });
}

async function mcpRoutes(server: Server, context: Context): Promise<void> {
  server.post(
    '/mcp',
    {
      config: { scope: 'read', budget: 'analyses' },
      bodyLimit: 2 * MAX_DIFF_BYTES,
      errorHandler: sendRpcError,
    },
    async (request, reply) => {
      const { headers, body, log } = request;
      // The protocol demands this, so that a web page cannot use a server on its visitor's machine.
      if (headers.origin !== undefined && headers.origin !== originOf(request, context))
        throw new HttpError(403, 'the request was sent from another site');
      // The rate limit counts requests, so one must not hold many calls.
      if (Array.isArray(body)) throw new HttpError(400, 'expected one JSON-RPC message, got a batch');
      const archiveUrl = archiveUrlOf(request, context);
      const report = (error: Error) => log.error({ err: error }, 'a tool failed');
      const handler = createMcpHandler(
        () => createMcpServer((call) => context.reads('mcpTool', { ...call, archiveUrl }, reply), report),
        // Nothing changes that a client could listen for.
        { maxSubscriptions: 0, onerror: (error) => log.debug({ err: error }, 'an MCP request was refused') },
      );
      reply.raw.once('close', () => void handler.close());
      const passed = Object.entries(headers).flatMap(([name, value]) =>
        typeof value === 'string' ? [[name, value] as [string, string]] : [],
      );
      return handler.fetch(new Request(`${archiveUrl}/mcp`, { method: 'POST', headers: passed }), {
        parsedBody: body,
      });
    },
  );
  // A client asks for a stream with GET, and must get this status. Any other GET may be for a list named "mcp".
  server.addHook('onRequest', async ({ method, url, headers }, reply) => {
    if (
      method !== 'POST' &&
      url === '/mcp' &&
      (method === 'DELETE' || headers.accept?.includes('text/event-stream'))
    )
      return reply.code(405).header('allow', 'POST').send();
    return undefined;
  });
}

addRoutes(mcpRoutes);
