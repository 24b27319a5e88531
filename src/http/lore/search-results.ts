import type { FastifyReply, FastifyRequest } from 'fastify';
import { NotFound } from '../../archive/errors.ts';
import type { Context } from '../context.ts';
import { sendGzippedMbox } from '../downloads.ts';
import type { ListScope } from '../list-scope.ts';
import { archiveUrlOf } from '../origin.ts';
import { ATOM_TYPE } from './atom.ts';

export async function sendMatchingMbox(
  reply: FastifyReply,
  context: Context,
  { filter }: ListScope,
  { q = '', t }: { q?: string; t?: string },
) {
  const ids = await context.reads(
    'findAll',
    { q, list: filter, threads: t !== undefined && t !== '0' },
    reply,
  );
  if (ids.length === 0) throw new NotFound('no mail matches');
  return sendGzippedMbox(reply, context.reads, ids, 'results.mbox.gz', 'matchesPortion');
}

export async function sendMatchingFeed(
  request: FastifyRequest,
  reply: FastifyReply,
  context: Context,
  { links }: ListScope,
  q: string,
) {
  const feed = await context.reads(
    'feed',
    { q, list: links.list, archiveUrl: archiveUrlOf(request, context) },
    reply,
  );
  return reply.type(ATOM_TYPE).send(feed);
}
