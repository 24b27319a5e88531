import { loadPlugins } from '../../src/plugins.ts';

// What the entry points do for the product, for the tests that run its parts in their own process.
await loadPlugins('archive');
