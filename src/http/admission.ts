// Lets a costly request in, or refuses it before it has cost anything.
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import ipaddr from 'ipaddr.js';
import type { Settings } from '../settings/settings.ts';
import { Budgets, type BudgetName, type Refusal, type Ticket } from './budgets.ts';
import { HttpError } from './errors.ts';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** The route is costly as a whole. Others need not say so, since each costly read asks for its budget. */
    budget?: BudgetName;
  }
  interface FastifyRequest {
    ticket: Ticket | null;
  }
  interface FastifyInstance {
    takeTicket(request: FastifyRequest, budget: BudgetName): Ticket | Refusal | null;
  }
}

const LOOPBACK = /^(?:127\.|::1$|::ffff:127\.)/;
/** One subscriber has at least a /64, which is this many of an address's eight groups. */
const IPV6_CLIENT_GROUPS = 4;

export const isLoopback = ({ ip }: FastifyRequest) => LOOPBACK.test(ip);

/** The name under which a client's requests are counted. */
export function clientOf({ ip }: { ip: string }): string {
  if (!ipaddr.isValid(ip)) return 'unknown';
  const address = ipaddr.process(ip);
  return 'parts' in address ? address.parts.slice(0, IPV6_CLIENT_GROUPS).join(':') : address.toString();
}

/** A request is let in once, so that a download is not broken off, and keeps its place until it is answered. */
export function tryToAdmit({ request, server, raw }: FastifyReply, budget: BudgetName): Refusal | undefined {
  if (request.ticket) return undefined;
  const taken = server.takeTicket(request, budget);
  if (!taken) return undefined;
  if ('spentBy' in taken) return taken;
  request.ticket = taken;
  if (raw.destroyed) taken.release();
  else raw.once('close', () => taken.release());
  return undefined;
}

export function admit(reply: FastifyReply, budget: BudgetName): void {
  const refusal = tryToAdmit(reply, budget);
  if (!refusal) return;
  reply.header('retry-after', refusal.retrySeconds);
  const advice = `try again in ${refusal.retrySeconds} seconds, or sign in or send a token`;
  throw refusal.spentBy === 'client'
    ? new HttpError(429, `your address has made too many costly requests of this kind; ${advice}`)
    : new HttpError(503, `the server has too many costly requests of this kind; ${advice}`);
}

/** Call this after `guardRoutes`, which finds out who is known. */
export function addBudgets(server: FastifyInstance, settings: Settings): void {
  const budgets = new Budgets();
  server.decorateRequest('ticket', null);
  server.decorate('takeTicket', (request: FastifyRequest, budget: BudgetName) => {
    const isLocal = isLoopback(request);
    // The operator's own tools are free, but not the world behind a proxy that the settings do not name.
    if (request.isKnown || (isLocal && !request.headers['x-forwarded-for'])) return null;
    return budgets.take(budget, isLocal || settings.rateLimit === 0 ? undefined : clientOf(request));
  });
  server.addHook('preParsing', async ({ routeOptions: { config } }, reply) => {
    if (config.budget) admit(reply, config.budget);
  });
}
