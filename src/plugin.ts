import type { Command } from 'commander';
import type { Extractor } from './archive/parse/extract.ts';
import type { Store } from './store/dialect/dialect.ts';

/** Each kind of process loads only the parts that it needs. A part registers itself with the core as it loads. */
export type PluginPart = 'parser' | 'archive' | 'reads' | 'routes';

/** Opens the archive that the settings name, with a pool of parsers. */
export type WithExtractor = <Result>(
  work: (store: Store, extract: Extractor) => Promise<Result>,
) => Promise<Result>;

export interface ArchiveOpeners {
  withExtractor: WithExtractor;
  /** Fails if there is no archive. */
  withExistingStore: <Result>(work: (store: Store) => Promise<Result>) => Promise<Result>;
}

export interface Plugin extends Partial<Record<PluginPart, () => Promise<unknown>>> {
  commands(): Promise<{ defineCommands(program: Command, openers: ArchiveOpeners): void }>;
}
