// The two requests that Mailman 3's HyperKitty plugin makes of an archiver.
import type { FastifyRequest } from 'fastify';
import Type from 'typebox';
import { BadInput } from '../archive/errors.ts';
import { deliverMail, requireListAt } from '../archive/ingest/deliver.ts';
import { indexByJobs } from '../archive/ingest/indexer.ts';
import { Header } from '../mail/header.ts';
import { MAX_MAIL_BYTES } from '../mail/limits.ts';
import { normaliseMessageId, readMessageId } from '../mail/message-id.ts';
import type { Context, Server } from './context.ts';
import { linksOf } from './links.ts';
import { archiveUrlOf } from './origin.ts';

/** Room for the form around the largest mail. */
const MAX_FORM_BYTES = MAX_MAIL_BYTES + 64 * 1024;
const EXPECTED_FORM = 'expected a multipart form with the field "mlist" and the file "message"';

async function readForm({ body, headers }: FastifyRequest): Promise<{ address: string; raw: Buffer }> {
  const form = await new Response(body as Buffer<ArrayBuffer>, {
    headers: { 'content-type': headers['content-type'] ?? '' },
  })
    .formData()
    .catch(() => undefined);
  const [address, message] = [form?.get('mlist'), form?.get('message')];
  if (typeof address !== 'string' || !message || typeof message === 'string')
    throw new BadInput(EXPECTED_FORM);
  return { address, raw: Buffer.from(await message.arrayBuffer()) };
}

export function mailmanRoutes(server: Server, context: Context): void {
  const { store, settings, dispatcher } = context;
  const config = { scope: 'deliver' } as const;
  const indexer = indexByJobs(() => dispatcher.wake());
  const listAt = (address: string, { actor }: FastifyRequest) =>
    requireListAt(store, settings.lists, address, actor);
  const answer = (request: FastifyRequest, list: string, messageId?: string | null) => {
    const links = linksOf(list, archiveUrlOf(request, context));
    return { url: messageId ? links.mail(messageId) : links.root };
  };

  server.removeAllContentTypeParsers();
  server.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));

  server.post(
    '/api/mailman/archive',
    { config, bodyLimit: MAX_FORM_BYTES, schema: { hide: true } },
    async (request) => {
      const { address, raw } = await readForm(request);
      const list = await listAt(address, request);
      const rules = { lists: [list], keepsNoArchive: settings.keepsNoArchive, isPost: true };
      // Mail that the rules leave out gets 200 too, or Mailman would send it again for ever.
      await deliverMail(store, indexer, { raw, size: raw.length, origin: 'mailman' }, rules);
      return answer(request, list.name, readMessageId(new Header(raw)));
    },
  );

  const querystring = Type.Object({ mlist: Type.String(), msgid: Type.Optional(Type.String()) });
  server.get('/api/mailman/urls', { config, schema: { hide: true, querystring } }, async (request) => {
    const { mlist, msgid = '' } = request.query;
    return answer(request, (await listAt(mlist, request)).name, normaliseMessageId(msgid));
  });
}
