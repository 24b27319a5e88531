import { loadPlugins } from '../../src/plugins.ts';

await loadPlugins('archive', 'reads', 'routes');
