import type { FastifyRequest } from 'fastify';
import type { Context } from './context.ts';

/** The scheme, host and port that absolute links start with. */
export function originOf(request: FastifyRequest, { settings }: Context): string {
  // Parsing keeps anything but a host out of a link or a command.
  const given = URL.parse(`${request.protocol}://${request.host}`)?.origin;
  return (
    settings.publicUrl ?? (given && /^[\w.:/[\]-]+$/.test(given) ? given : request.server.listeningOrigin)
  );
}
