export class NotFound extends Error {}

/** A request that can never succeed as it is written. */
export class BadInput extends Error {}
