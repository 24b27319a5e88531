import type { TypeBoxTypeProvider } from '@fastify/type-provider-typebox';
import type {
  FastifyBaseLogger,
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from 'fastify';

import type { Dispatcher } from '../queue/jobs.ts';
import type { Settings } from '../settings/settings.ts';
import type { Store } from '../store/dialect/dialect.ts';
import type { Sender } from '../webhooks/sender.ts';
import type { Reads } from './read-client.ts';

/** The services and settings that every route can use. */
export interface Context {
  store: Store;
  reads: Reads;
  dispatcher: Pick<Dispatcher, 'wake' | 'check'>;
  sender: Sender;
  settings: Settings;
  log: FastifyBaseLogger;
}

export type Server = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  TypeBoxTypeProvider
>;
