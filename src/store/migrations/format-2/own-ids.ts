/**
 * The ids that Patchwork's API shows count up from here, above those of any Patchwork site. A migration can therefore
 * adopt a site's ids at any time, even while mail arrives at both.
 */
export const OWN_IDS_AFTER = 100_000_000;
