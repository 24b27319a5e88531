/** The jobs of the daemon. One process can take any of them. */
export const ROLES = ['poller', 'worker', 'api'] as const;
export type Role = (typeof ROLES)[number];
