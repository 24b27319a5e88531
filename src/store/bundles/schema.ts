// These tables are durable, so they name mail by Message-ID.
import type { Generated } from 'kysely';

export interface BundleTables {
  bundles: {
    /** This is also its id in Patchwork's API. */
    id: Generated<number>;
    list: string;
    owner: string;
    name: string;
    is_public: 0 | 1;
    created: number;
  };
  bundle_patches: { bundle: number; position: number; message_id: string };
}
