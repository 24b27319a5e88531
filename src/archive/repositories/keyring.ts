import { GitError } from '../../git/process.ts';
import type { Repository } from '../../git/repository.ts';
import { toKey } from '../../mail/developer-signature.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { replaceRepositoryKeys, type AddressKey } from '../../store/landing/repository-keys.ts';
import { findRepository } from './repositories.ts';
import { trustRepositoryKeys } from '../../store/authenticity/verifications.ts';
import { markTrusted } from '../authenticity/judge.ts';

const FOLDER = '.keys/ed25519';
/** The kernel's keyring has fewer than a thousand keys of all types. */
const MAX_KEYS = 10_000;
const MAX_LISTING_BYTES = 4 * 1024 * 1024;
const MAX_FILE_BYTES = 256;
/** Only plain files, as DOMAIN/LOCAL/SELECTOR. A link's target is listed under its own name. */
const ENTRY = /^100\d+ blob (\w+)\t([^/]{1,255})\/([^/]{1,255})\/[^/]+$/;

function addressOf(local: string, domain: string): string | null {
  try {
    const address = decodeURIComponent(`${local}@${domain}`).toLowerCase();
    return /^[^\s@\0]+@[^\s@\0]+$/.test(address) ? address : null;
  } catch {
    return null;
  }
}

async function listKeyFiles(repository: Repository, tip: string) {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of repository.stream(['ls-tree', '-r', '-z', '--full-tree', tip, `${FOLDER}/`])) {
    chunks.push(chunk);
    if ((size += chunk.length) > MAX_LISTING_BYTES) break;
  }
  const entries = Buffer.concat(chunks).toString().split('\0').slice(0, -1);
  return entries.slice(0, MAX_KEYS).flatMap((entry) => {
    const [, blob, domain = '', local = ''] = ENTRY.exec(entry.replace(`\t${FOLDER}/`, '\t')) ?? [];
    const address = addressOf(local, domain);
    return blob && address ? { blob, address } : [];
  });
}

/** Returns null if a partial clone lacks what would tell. */
async function readKeyring(repository: Repository, tip: string): Promise<AddressKey[] | null> {
  try {
    const files = await listKeyFiles(repository, tip);
    if (files.length === 0) return [];
    const keys = new Map<string, string | null>();
    const blobs = [...new Set(files.map(({ blob }) => blob))];
    for await (const { name, content } of repository.readObjects(blobs, MAX_FILE_BYTES))
      keys.set(name, toKey(content?.toString().trim() ?? ''));
    const found = files.flatMap(({ blob, address }) => {
      const key = keys.get(blob);
      return key ? { address, key } : [];
    });
    return [...new Map(found.map((each) => [`${each.address} ${each.key}`, each])).values()];
  } catch (error) {
    if (error instanceof GitError) return null;
    throw error;
  }
}

/** Stores the ed25519 keys that a linked repository names for its people at `tip`. */
export async function syncKeyring(store: Store, id: number, repository: Repository, tip: string) {
  const keys = await readKeyring(repository, tip);
  if (keys === null) return;
  await store.write(async (db) => {
    await findRepository(db, id);
    await replaceRepositoryKeys(db, id, keys);
    await markTrusted(db, await trustRepositoryKeys(db));
  });
}
