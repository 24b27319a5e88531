// Answers a git client with git-upload-pack, from the refs that are served and nothing else.
import type { FetchRequest } from '../../git/serve/request.ts';
import { withView, type UploadOptions } from '../../git/serve/view.ts';
import { NotFound } from '../errors.ts';
import type { Served, ServedRequest } from './served-refs.ts';

export { GitError } from '../../git/process.ts';
export { BadRequest, FetchRequest, toPacketLine } from '../../git/serve/request.ts';

/** A client that has no request yet asks for all refs or, in version 2 of the protocol, for none. */
export function askedBy(
  request: FetchRequest | undefined,
  version: UploadOptions['version'],
): Omit<ServedRequest, 'list' | 'format'> {
  return {
    prefixes: request ? (request.prefixes ?? []) : version === 0 ? [''] : [],
    wants: request?.idsOf('want') ?? [],
    haves: request?.idsOf('have', 'shallow') ?? [],
  };
}

/** `send` gets the answer, which can be read until it returns. */
export function upload(
  { stores, refs }: Served,
  request: FetchRequest | undefined,
  options: UploadOptions,
  send: (answer: AsyncIterable<Buffer>) => Promise<void>,
): Promise<void> {
  return withView(stores, options, async (view) => {
    const named = request?.idsOf('want', 'have', 'shallow') ?? [];
    const known = new Set(await view.filterReachable(named, [...new Set(refs.values())]));
    const wants = request?.idsOf('want') ?? [];
    const refused = wants.find((id) => !known.has(id));
    if (refused)
      throw new NotFound(`${refused} is no commit of a linked branch, and not the last of a series`);
    // Version 0 gives only what a ref names.
    await view.setRefs(new Map([...refs, ...wants.map((id) => [`refs/named/${id}`, id] as const)]));
    await send(view.upload(request?.naming(known)));
  });
}
