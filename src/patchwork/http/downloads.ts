import type { FastifyReply } from 'fastify';
import { NotFound } from '../../archive/errors.ts';
import { findMailById, seriesKeyOf } from '../model/ids.ts';
import type { ProjectMail } from '../model/project-mail.ts';
import { loadProjectSeries, withDependencies } from '../model/mbox.ts';
import type { Context } from '../../http/context.ts';
import { asPatchFile, sendPatchesMbox } from '../../http/downloads.ts';
import { loadEmbedder } from './embedded.ts';
import { apiRootOf, parametersOf, parseId } from './route.ts';

async function namesOf({ request }: FastifyReply, context: Context, { row, list }: ProjectMail) {
  const root = apiRootOf(request, context);
  const embed = await loadEmbedder(context.store.read, root, { mails: [row] });
  return { mail: embed.mail(row, list).name, series: embed.series(row, list)?.name };
}

/** Sends a mail's `mbox`, or its diff as `raw`. With `?series=*` or its series' id, the patches before it come too. */
export async function sendMailFile(
  reply: FastifyReply,
  context: Context,
  projectMail: ProjectMail,
  file: string,
) {
  const { row, list } = projectMail;
  const db = context.store.read;
  const name = (await namesOf(reply, context, projectMail)).mail;
  if (file === 'raw') {
    const diff = await context.reads('diff', { row }, reply);
    return asPatchFile(reply, name, 'diff').send(diff);
  }
  const series = parametersOf(reply.request).series?.at(-1);
  if (series !== undefined && series !== '*') {
    const named = await findMailById(db, 'series', parseId(series) ?? 0);
    if (!named || seriesKeyOf(named.row) !== seriesKeyOf(row))
      throw new NotFound(`<${row.message_id}> is not in the series ${series}`);
  }
  const rows = series === undefined ? [row] : await withDependencies(db, row, list);
  asPatchFile(reply, name, row.kind === 'cover' ? 'mbox' : 'patch');
  return sendPatchesMbox(reply, context.reads, list, rows);
}

export async function sendSeriesFile(reply: FastifyReply, context: Context, projectMail: ProjectMail) {
  const { row, list } = projectMail;
  const patches = await loadProjectSeries(context.store.read, row, list);
  if (patches.length === 0) throw new NotFound(`${list} has no patch of the series <${row.message_id}>`);
  const names = await namesOf(reply, context, projectMail);
  asPatchFile(reply, names.series ?? names.mail, 'patch');
  return sendPatchesMbox(reply, context.reads, list, patches);
}
