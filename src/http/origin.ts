import type { FastifyRequest } from 'fastify';
import type { Settings } from '../settings/settings.ts';

/** The scheme, host and port that absolute links start with. */
export function originOf(request: FastifyRequest, { settings }: { settings: Settings }): string {
  // The client chooses the Host header, so only a plain host may reach a link or a shell command.
  const requested = URL.parse(`${request.protocol}://${request.host}`)?.origin;
  return (
    settings.publicUrl ??
    (requested && /^[\w.:/[\]-]+$/.test(requested) ? requested : request.server.listeningOrigin)
  );
}
