// The only file outside a plug-in's folder that names it.
import { mcp } from './mcp/plugin.ts';
import { patchwork } from './patchwork/plugin.ts';
import type { Plugin, PluginPart } from './plugin.ts';
import type { Store } from './store/dialect/dialect.ts';
import type { StoreLocation } from './store/open.ts';

export const PLUGINS: Plugin[] = [patchwork, mcp];

export async function loadPlugins(...parts: PluginPart[]): Promise<void> {
  for (const plugin of PLUGINS) for (const part of parts) await plugin[part]?.();
}

/** Entry points open an archive through this, so that no write passes a plug-in by. */
export async function openArchive(location: StoreLocation): Promise<Store> {
  const [{ openStore }] = await Promise.all([import('./store/open.ts'), loadPlugins('archive')]);
  return openStore(location);
}
