import type { FastifyReply } from 'fastify';
import { readTitles } from '../../../archive/read/titles.ts';
import { Conflict } from '../../../archive/tracking/refusals.ts';
import type { Context } from '../../context.ts';
import { statusOf } from '../../errors.ts';
import { cookieOptions, DONE_COOKIE } from '../../session.ts';
import { sendPage } from '../send.ts';
import { toLocalPath } from './form-guard.ts';
import type { FormValues, TriageForm } from './forms.tsx';
import { refusalPage } from './refusal-page.tsx';

/** Does what a form asks for, and answers with a redirect or a refusal. The next page reports an action. */
export async function submit(
  reply: FastifyReply,
  context: Context,
  sent: FormValues,
  Form: typeof TriageForm | undefined,
  write: () => Promise<{ action: number | null; unchanged?: string | null } | void>,
) {
  const back = toLocalPath(sent.back);
  try {
    const done = await write();
    if (done?.unchanged)
      return sendPage(reply, refusalPage(new Error(done.unchanged), { ...sent, back }, new Map(), Form));
    context.dispatcher.wake();
    if (done) reply.setCookie(DONE_COOKIE, String(done.action), cookieOptions(reply.request, context));
    return reply.redirect(back, 303);
  } catch (error) {
    if (!(error instanceof Error) || statusOf(error) >= 500) throw error;
    const titles = await readTitles(context.store.read, error instanceof Conflict ? error.entries : []);
    return sendPage(reply.code(statusOf(error)), refusalPage(error, { ...sent, back }, titles, Form));
  }
}
