import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { toSourceBatches } from '../batches.ts';
import type { MailSource, SourceReader } from '../source.ts';
import { epochsIn, erasePurged, gitDirOf, localEpoch, type Epoch } from './epoch.ts';
import { MirrorUpdate, type MirrorSettings } from './mirror-epochs.ts';
import { readInbox, type InboxCursor } from './read-inbox.ts';

/** The epochs at a path, which is an inbox's folder, its `git` folder or a single repository. */
export function findLocalEpochs(path: string): Epoch[] {
  const names = readdirSync(path);
  const gitDir = gitDirOf(path, names);
  if (gitDir) return [localEpoch(gitDir)];
  return names.includes('git') ? epochsIn(join(path, 'git')) : epochsIn(path, names);
}

/** A public-inbox at a URL, which is read from a mirror, or at a local path, which is read in place. */
export class PublicInboxSource implements MailSource {
  constructor(
    readonly name: string,
    private readonly mirror?: MirrorSettings,
  ) {}

  async open(signal?: AbortSignal, state = '{}'): Promise<SourceReader> {
    const cursor = JSON.parse(state) as InboxCursor;
    const { epochs, lagging } = this.mirror
      ? await new MirrorUpdate(this.name, this.mirror, cursor, signal).run()
      : { epochs: findLocalEpochs(this.name), lagging: [] };
    if (epochs.length === 0 && Object.keys(cursor).length > 0)
      throw new Error('expected the inbox to have the mail that it had, got an inbox without any');
    const onRewritten = this.mirror && erasePurged;
    async function* entries() {
      yield* readInbox(epochs, cursor, onRewritten);
      yield* lagging;
    }
    return {
      generation: 1,
      readAfter: (position) => toSourceBatches(entries(), position),
      waitForMore: async () => false,
      close() {},
    };
  }
}
