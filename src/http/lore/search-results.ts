import type { FastifyReply, FastifyRequest } from 'fastify';
import { NotFound } from '../../archive/errors.ts';
import type { Context } from '../context.ts';
import { sendGzippedMbox } from '../downloads.ts';
import type { ListScope } from '../list-scope.ts';
import { originOf } from '../origin.ts';
import { FEED_LENGTH, sendFeed } from './atom.ts';

export async function sendMatchingMbox(
  reply: FastifyReply,
  context: Context,
  { filter }: ListScope,
  { q = '', t }: { q?: string; t?: string },
) {
  const ids = await context.reads('findAll', { q, list: filter, threads: t !== undefined && t !== '0' });
  if (ids.length === 0) throw new NotFound('no mail matches');
  return sendGzippedMbox(reply, context.store.read, ids, 'results.mbox.gz');
}

export async function sendMatchingFeed(
  request: FastifyRequest,
  reply: FastifyReply,
  context: Context,
  { filter, links }: ListScope,
  q: string,
) {
  const page = await context.reads('search', { q, list: filter, limit: FEED_LENGTH });
  return sendFeed(reply, page, q, links, originOf(request, context));
}
