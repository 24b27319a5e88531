import type { FastifyReply } from 'fastify';
import { NotFound } from '../archive/errors.ts';
import { loadBundlePatches, type BundleRow } from '../archive/bundles/read.ts';
import type { Context } from './context.ts';
import { asPatchFile, sendPatchesMbox } from './downloads.ts';

export async function sendBundleMbox(
  reply: FastifyReply,
  { store, reads }: Context,
  { id, name, list }: BundleRow,
): Promise<FastifyReply> {
  const patches = await loadBundlePatches(store.read, [id]);
  if (patches.length === 0) throw new NotFound(`the bundle "${name}" has no patches`);
  return sendPatchesMbox(asPatchFile(reply, `bundle-${id}-${name}`, 'mbox'), reads, list, patches);
}
