// The routes that forms post to. Each needs the session's CSRF token, and answers with a redirect or a refusal.
import formBody from '@fastify/formbody';
import Type from 'typebox';
import { confirmReview, VERDICTS } from '../../../archive/tracking/confirmations.ts';
import { correct, CORRECTION_KINDS } from '../../../archive/tracking/corrections.ts';
import type { DelegateChoice } from '../../../archive/tracking/delegations.ts';
import { undo } from '../../../archive/tracking/history.ts';
import { moveSeries } from '../../../archive/tracking/projects.ts';
import { requestRetest } from '../../../archive/tracking/retests.ts';
import { untilJudgedAgain } from '../../../archive/tracking/sender-confirmations.ts';
import { triage } from '../../../archive/tracking/triage.ts';
import { STATES } from '../../../query/tree.ts';
import type { Context, Server } from '../../context.ts';
import { bundleFormRoutes } from '../bundle-form-routes.ts';
import { linkRoutes } from '../contributors/link-routes.ts';
import { contributorRoutes } from '../contributors/routes.ts';
import { moderationRoutes } from '../moderation/routes.tsx';
import {
  actionNumber,
  commonFields,
  messageIds,
  optionalField,
  requireSameOrigin,
  requireTargets,
  targetFields,
  WRITE_OPTIONS as options,
} from './form-guard.ts';
import { CorrectionForm, TriageForm, USER_PREFIX } from './forms.tsx';
import { signInRoutes } from './sign-in-routes.ts';
import { submit } from './submit.ts';
import { PATHS } from './viewer.ts';

const actionFields = { ...commonFields, lastAction: Type.Optional(actionNumber) };
const writeFields = {
  ...actionFields,
  seen: Type.Optional(Type.Array(actionNumber)),
  ...targetFields,
  note: optionalField,
};
const TriageBody = Type.Object({
  ...writeFields,
  state: Type.Optional(Type.Enum(['', ...STATES, 'auto'])),
  delegate: optionalField,
});
const CorrectionBody = Type.Object({
  ...writeFields,
  kind: Type.Enum([...CORRECTION_KINDS]),
  target: optionalField,
  force: Type.Optional(Type.Boolean()),
});

function toDelegateChoice(field = ''): DelegateChoice | undefined {
  if (field === '') return undefined;
  if (field === 'auto') return { auto: true };
  return field === 'none' ? null : field.replace(USER_PREFIX, '');
}

function writeRoutes(server: Server, context: Context): void {
  const { store } = context;

  server.post(PATHS.triage, { ...options, schema: { body: TriageBody } }, ({ body, actor: by }, reply) =>
    submit(reply, context, body, TriageForm, () => {
      const { state, delegate, note, lastAction, seen } = body;
      return triage(
        store,
        requireTargets(body),
        { state: state || undefined, delegate: toDelegateChoice(delegate), note, by },
        { lastAction, seen },
      );
    }),
  );

  server.post(
    PATHS.correct,
    { ...options, schema: { body: CorrectionBody } },
    ({ body, actor: by }, reply) => {
      const { mail, series, kind, target = null, note, force, lastAction, seen } = body;
      const correction = { kind, target, note: note || null, wholeSeries: !mail, force, by };
      return submit(reply, context, body, CorrectionForm, () =>
        correct(store, (mail ?? series)?.[0] ?? '', correction, { lastAction, seen }),
      );
    },
  );

  /** Or the next page would still call a confirmed mail suspect. */
  async function onceInEffect<Done extends { action: number | null }>(done: Done): Promise<Done> {
    context.dispatcher.wake();
    if (done.action !== null) await untilJudgedAgain(store.read, done.action);
    return done;
  }

  const ConfirmBody = Type.Object({
    ...writeFields,
    mail: messageIds,
    verdict: Type.Enum([...VERDICTS]),
    reviewer: optionalField,
  });
  server.post(PATHS.confirm, { ...options, schema: { body: ConfirmBody } }, ({ body, actor: by }, reply) =>
    submit(reply, context, body, undefined, () =>
      confirmReview(store, body.mail[0] ?? '', { ...body, by }, body).then(onceInEffect),
    ),
  );

  const RetestBody = Type.Object({ ...actionFields, series: messageIds, context: optionalField });
  server.post(PATHS.retest, { ...options, schema: { body: RetestBody } }, ({ body, actor }, reply) =>
    submit(reply, context, body, undefined, () =>
      requestRetest(store, body.series[0] ?? '', body, actor, { lastAction: body.lastAction }),
    ),
  );

  const MoveBody = Type.Object({ ...actionFields, series: messageIds, project: Type.String() });
  server.post(PATHS.move, { ...options, schema: { body: MoveBody } }, ({ body, actor }, reply) =>
    submit(reply, context, body, undefined, () =>
      moveSeries(store, body.series[0] ?? '', body.project, actor, { lastAction: body.lastAction }),
    ),
  );

  const UndoBody = Type.Object({ ...writeFields, action: actionNumber });
  server.post(PATHS.undo, { ...options, schema: { body: UndoBody } }, ({ body, actor }, reply) =>
    submit(reply, context, body, undefined, () =>
      undo(store, body.action, actor, { ...body, leavesUnseen: true }).then(() => onceInEffect(body)),
    ),
  );
}

/** Give this a scope of its own, so that no other route reads forms. */
export async function formRoutes(server: Server, context: Context): Promise<void> {
  await server.register(formBody);
  server.addHook('preValidation', (request, reply, next) => {
    requireSameOrigin(request, context);
    return request.method === 'POST' ? server.csrfProtection(request, reply, next) : next();
  });
  await signInRoutes(server, context);
  writeRoutes(server, context);
  bundleFormRoutes(server, context);
  moderationRoutes(server, context);
  linkRoutes(server, context);
  contributorRoutes(server, context);
}
