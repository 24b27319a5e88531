export { Outage } from '../store/dialect/dialect.ts';

export class NotFound extends Error {}

/** A request that can never succeed as it is written. */
export class BadInput extends Error {}

/** A write that the token's lists do not allow. */
export class Forbidden extends Error {}

/** A valid request that the archive declines, because its answer would be a guess. */
export class Unprocessable extends Error {}

/** A request that is past a limit for now. */
export class TooMany extends Error {}
