import type { FastifyReply } from 'fastify';
import type { VNode } from 'preact';
import { render } from 'preact-render-to-string';

/** Replaces control characters and those that reorder text, because they could hide what a patch does. */
export function replaceControlCharacters(markup: string): string {
  return markup.replace(/[^\P{Cc}\t\n\r]|[\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu, '\ufffd');
}

export function toHtml(page: VNode): string {
  return `<!doctype html>${replaceControlCharacters(render(page))}`;
}

export function sendPage(reply: FastifyReply, page: VNode | string): FastifyReply {
  return reply.type('text/html; charset=utf-8').send(typeof page === 'string' ? page : toHtml(page));
}
