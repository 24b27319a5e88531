import type { FastifyRequest } from 'fastify';
import type { Settings } from '../settings/settings.ts';

/** The scheme, host and port that absolute links start with. */
export function originOf(request: FastifyRequest, { settings }: { settings: Settings }): string {
  if (settings.publicUrl) return new URL(settings.publicUrl).origin;
  // The client chooses the Host header, so only a plain host may reach a link or a shell command.
  const requested = URL.parse(`${request.protocol}://${request.host}`)?.origin;
  return requested && /^[\w.:/[\]-]+$/.test(requested) ? requested : request.server.listeningOrigin;
}

/** The origin and the base path, as in `https://example.org/archive`. */
export function archiveUrlOf(request: FastifyRequest, context: { settings: Settings }): string {
  return context.settings.publicUrl ?? originOf(request, context);
}

/** What a command on a page needs to reach this archive. */
export interface Site {
  origin: string;
  isPrivate: boolean;
}

export function siteOf(request: FastifyRequest, context: { settings: Settings }): Site {
  return { origin: originOf(request, context), isPrivate: context.settings.isPrivate };
}
