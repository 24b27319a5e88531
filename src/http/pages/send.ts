import { AsyncLocalStorage } from 'node:async_hooks';
import type { FastifyReply } from 'fastify';
import { h, type VNode } from 'preact';
import { render } from 'preact-render-to-string';
import { ViewerContext, type Viewer } from './triage/viewer.ts';

const readingFor = new AsyncLocalStorage<Viewer>();

/** Runs a read so that any page that it renders is this viewer's. */
export function asViewer<Result>(viewer: Viewer | undefined, read: () => Result): Result {
  return viewer ? readingFor.run(viewer, read) : read();
}

/** Replaces control characters and those that reorder text, because they could hide what a patch does. */
export function replaceControlCharacters(markup: string): string {
  return markup.replace(/[\0-\x08\v\f\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]/g, '\ufffd');
}

export function toHtml(page: VNode, viewer = readingFor.getStore() ?? null): string {
  return `<!doctype html>${replaceControlCharacters(render(h(ViewerContext.Provider, { value: viewer }, page)))}`;
}

/** A page that many addresses show, since a mail is found under any list and a thread under any of its mails. */
export interface CanonicalPage {
  /** It is encoded where it is rendered, which spares the main thread and halves what is sent to it. */
  html: Buffer;
  /** The path that search engines should know it by. */
  canonical: string;
}

export function toCanonicalPage(page: VNode, canonical: string): CanonicalPage {
  return { html: Buffer.from(toHtml(page)), canonical };
}

export function sendPage(reply: FastifyReply, page: VNode | string | Buffer): FastifyReply {
  return reply
    .type('text/html; charset=utf-8')
    .send(typeof page === 'string' || Buffer.isBuffer(page) ? page : toHtml(page, reply.request.viewer));
}
