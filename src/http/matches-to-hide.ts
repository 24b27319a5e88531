import type { FastifyReply } from 'fastify';
import { BadInput } from '../archive/errors.ts';
import type { Context } from './context.ts';
import { ALL_LISTS } from './links.ts';
import { resolveListScope } from './list-scope.ts';

/** More would keep a request waiting for too long, and belong on the command line. */
export const MAX_HIDDEN_AT_ONCE = 2000;

export async function findMatchesToHide(context: Context, reply: FastifyReply, q: string, list = ALL_LISTS) {
  const { filter } = await resolveListScope(context, list);
  const matches = await context.reads('matches', { q, list: filter }, reply);
  if (matches.ids.length > MAX_HIDDEN_AT_ONCE)
    throw new BadInput(
      `expected at most ${MAX_HIDDEN_AT_ONCE} matches, got ${matches.ids.length}; narrow the query, or use the command line`,
    );
  return matches;
}
