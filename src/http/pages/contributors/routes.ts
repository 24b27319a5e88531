// The forms of someone who signed in by mail.
import type { FastifyReply, FastifyRequest } from 'fastify';
import Type from 'typebox';
import { askToTie, untie } from '../../../archive/contributors/addresses.ts';
import { replaceSeries, undoOwn, withdrawSeries } from '../../../archive/contributors/own-series.ts';
import { addWatch, stopWatch, WATCH_FORMATS, WATCH_KINDS } from '../../../archive/contributors/watches.ts';
import type { Context, Server } from '../../context.ts';
import { HttpError } from '../../errors.ts';
import { SESSION_COOKIE } from '../../session.ts';
import { sendPage } from '../send.ts';
import { actionNumber, commonFields, messageIds, optionalField } from '../triage/form-guard.ts';
import { submit } from '../triage/submit.ts';
import { PATHS } from '../triage/viewer.ts';
import { requireMailServer } from './link-routes.ts';
import { tieAskedPage } from './pages.tsx';

export function contributorRoutes(server: Server, context: Context): void {
  const { store, dispatcher, settings } = context;
  const options = <Fields extends Type.TProperties>(fields: Fields) => ({
    config: { scope: 'none', needsSession: true } as const,
    schema: { body: Type.Object({ ...commonFields, ...fields }) },
  });

  function addressOf({ viewer }: FastifyRequest): string {
    if (!viewer?.contributor || settings.isPrivate) throw new HttpError(403, 'this needs a sign-in by mail');
    return viewer.contributor.address;
  }
  function asContributor(
    reply: FastifyReply,
    { back }: { back?: string },
    write: (address: string) => Promise<{ action: number | null } | void>,
  ) {
    const address = addressOf(reply.request);
    return submit(reply, context, { back }, undefined, () => write(address));
  }

  server.post(PATHS.withdraw, options({ series: messageIds, note: optionalField }), ({ body }, reply) =>
    asContributor(reply, body, (address) =>
      withdrawSeries(store, body.series[0] ?? '', { address }, { note: body.note }),
    ),
  );
  server.post(PATHS.replace, options({ series: messageIds, target: Type.String() }), ({ body }, reply) =>
    asContributor(reply, body, (address) =>
      replaceSeries(store, body.series[0] ?? '', body.target.trim(), { address }),
    ),
  );
  server.post(PATHS.undoOwn, options({ action: actionNumber }), ({ body }, reply) =>
    asContributor(reply, body, (address) =>
      undoOwn(store, body.action, { address }).then(() => ({ action: body.action })),
    ),
  );

  const watch = {
    kind: Type.Enum([...WATCH_KINDS]),
    what: Type.String(),
    format: Type.Enum([...WATCH_FORMATS]),
  };
  server.post(PATHS.watch, options(watch), ({ body }, reply) => {
    requireMailServer(context);
    return asContributor(reply, body, (address) => addWatch(store, address, body));
  });
  server.post(PATHS.stopWatch, options({ watch: actionNumber }), ({ body }, reply) =>
    asContributor(reply, body, (address) => stopWatch(store, address, body.watch)),
  );

  server.post(PATHS.tie, options({ email: Type.String() }), async (request, reply) => {
    requireMailServer(context);
    await askToTie(store, addressOf(request), request.body.email, request.cookies[SESSION_COOKIE] ?? '');
    dispatcher.wake();
    return sendPage(reply, tieAskedPage());
  });
  server.post(PATHS.untie, options({ email: Type.String() }), ({ body }, reply) =>
    asContributor(reply, body, (address) => untie(store, address, body.email)),
  );
}
