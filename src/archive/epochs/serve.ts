// What a mirror gets. The database is asked for each request, so a purged mail is gone before its epoch is written anew.
import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { EPOCH_BRANCH, type EpochState } from '../../git/epochs/epoch-repository.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadEpochs } from '../../store/epochs/log.ts';
import type { EpochRow } from '../../store/epochs/schema.ts';
import { loadList, loadListRows, type ListRow } from '../../store/read/lists.ts';
import type { Upload } from '../bases/upload.ts';
import { NotFound } from '../errors.ts';
import { isSound, readSoundState, repositoryOf, updateEpochs } from './folders.ts';

/** Proxies and clients commonly give up after a minute. */
const MAX_WAIT_MS = 20_000;

/** The work goes on, and a later request will find it done. */
export class EpochsNotReady extends Error {
  constructor(list: string) {
    super(`the epochs of ${list} are being written; try again`);
  }
}

export interface Audience {
  isPrivate: boolean;
}

export async function requireClonable(store: Store, list: string, { isPrivate }: Audience): Promise<ListRow> {
  if (isPrivate) throw new NotFound('a private archive cannot be cloned');
  const row = list.includes('\0') ? undefined : await loadList(store.read, list.toLowerCase());
  if (row?.is_clonable) return row;
  throw new NotFound(
    `the archive has no clonable list "${list}"; the operator can allow that with "patchtrail list set NAME --clonable"`,
  );
}

type Written = { epoch: EpochRow; state: EpochState };

async function waitForUpdate(store: Store, list: string): Promise<void> {
  const done = new AbortController();
  const late = sleep(MAX_WAIT_MS, undefined, { signal: done.signal }).then(() => {
    throw new EpochsNotReady(list);
  });
  await Promise.race([updateEpochs(store, list), late]).finally(() => done.abort());
}

/** All epochs of a list or one, with at least the mail that the list had when this was called. */
async function requireWritten(store: Store, list: ListRow, only?: number): Promise<Written[]> {
  const deadline = Date.now() + MAX_WAIT_MS;
  if (list.logged !== list.changes) await waitForUpdate(store, list.name);
  const epochs = (await loadEpochs(store.read, list.name)).filter(
    ({ number }) => number === (only ?? number),
  );
  const written: Written[] = [];
  for (const epoch of epochs) {
    let state: EpochState | undefined;
    while (!(state = await readSoundState(store, epoch)) || state.length < epoch.length) {
      if (Date.now() > deadline) throw new EpochsNotReady(list.name);
      await waitForUpdate(store, list.name);
      await requireClonable(store, list.name, { isPrivate: false });
    }
    written.push({ epoch, state });
  }
  return written;
}

export async function readEpoch(store: Store, list: ListRow, number: number): Promise<Upload> {
  const [written] = await requireWritten(store, list, number);
  if (!written) throw new NotFound(`${list.name} has no epoch ${number}`);
  const { epoch, state } = written;
  return {
    stores: [{ objects: repositoryOf(store, epoch).objects, format: 'sha1' }],
    refs: new Map([[EPOCH_BRANCH, state.tip]]),
    refusal: 'is no commit of this epoch, whose history a purge may have changed',
    async confirm() {
      if (!(await isSound(store.read, epoch, state))) throw new EpochsNotReady(list.name);
    },
  };
}

export const describeInbox = ({ name, description }: ListRow) => description ?? name;

export async function listClonable(store: Store, { isPrivate }: Audience): Promise<ListRow[]> {
  return isPrivate ? [] : (await loadListRows(store.read)).filter(({ is_clonable }) => is_clonable);
}

/** A list whose log has not begun will have the first. */
export async function listEpochNumbers(store: Store, list: string): Promise<number[]> {
  const epochs = await loadEpochs(store.read, list);
  return epochs.length > 0 ? epochs.map(({ number }) => number) : [0];
}

/** grokmirror's manifest of these lists. `rootOf` gives a list's path on the site, with a final slash. */
export async function readManifest(store: Store, lists: ListRow[], rootOf: (list: string) => string) {
  const manifest: Record<string, object> = {};
  let written = 0;
  for (const list of lists)
    for (const { epoch, state } of await requireWritten(store, list)) {
      manifest[`${rootOf(list.name)}git/${epoch.number}.git`] = {
        description: `${describeInbox(list)} [epoch ${epoch.number}]`,
        fingerprint: hash('sha1', `${state.tip} ${EPOCH_BRANCH}\n`),
        modified: Math.floor(state.date / 1000),
        owner: null,
        reference: null,
      };
      written = Math.max(written, state.written);
    }
  return { manifest, written };
}

/** The settings that public-inbox-clone and lei take over for their mirror. */
export function inboxConfig({ name, address }: ListRow, url: string): string {
  const values = Object.entries({ inboxdir: `/path/to/${name}`, url, address });
  const lines = values.flatMap(([key, value]) => (value ? `\t${key} = ${JSON.stringify(value)}\n` : []));
  return `[publicinbox "${name}"]\n${lines.join('')}`;
}
