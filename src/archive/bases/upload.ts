// Answers a git client with git-upload-pack, from the refs that are served and nothing else.
import type { FetchRequest } from '../../git/serve/request.ts';
import { withView, type UploadOptions } from '../../git/serve/view.ts';
import { NotFound } from '../errors.ts';
import type { Served, ServedRequest } from './served-refs.ts';

export { GitError } from '../../git/process.ts';
export { BadRequest, FetchRequest, toPacketLine } from '../../git/serve/request.ts';

/** A repository as one request may see it. */
export interface Upload extends Served {
  /** What is said after the id of a commit that is wanted and not served. */
  refusal: string;
  /** Fails if it may no longer be served, for a request that has waited for its turn. */
  confirm?: () => Promise<void>;
}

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
export async function upload(
  { stores, refs, refusal, confirm }: Upload,
  request: FetchRequest | undefined,
  options: UploadOptions,
  send: (answer: AsyncIterable<Buffer>) => Promise<void>,
): Promise<void> {
  await confirm?.();
  return withView(stores, options, async (view) => {
    const named = request?.idsOf('want', 'have', 'shallow') ?? [];
    const known = new Set(await view.filterReachable(named, [...new Set(refs.values())]));
    const wants = request?.idsOf('want') ?? [];
    const refused = wants.find((id) => !known.has(id));
    if (refused) throw new NotFound(`${refused} ${refusal}`);
    // Version 0 gives only what a ref names.
    await view.setRefs(new Map([...refs, ...wants.map((id) => [`refs/named/${id}`, id] as const)]));
    await send(view.upload(request?.naming(known)));
  });
}
