// The parameters and responses that routes share.
import Type, { type TProperties, type TSchema } from 'typebox';
import { QUERY_LANGUAGE } from '../../query/language.ts';

const ErrorBody = Type.Object(
  {
    error: Type.Object({
      status: Type.Integer(),
      code: Type.String(),
      message: Type.String(),
      position: Type.Optional(
        Type.Integer({ description: 'The position of the mistake in the query, counted from 0' }),
      ),
    }),
  },
  { description: 'An error' },
);

export const okResponse = <T extends TSchema>(schema: T) => ({ 200: schema, default: ErrorBody });

export const createdResponse = <T extends TSchema>(schema: T) => ({ 201: schema, default: ErrorBody });

/** The schema of a request's body or query, which refuses unknown fields. */
export const strictObject = <T extends TProperties>(fields: T) =>
  Type.Object(fields, { additionalProperties: false });

export const noContentResponse = {
  204: Type.Null({ description: 'Done; there is no body' }),
  default: ErrorBody,
};

export const fileResponse = (type: string) => ({
  200: { description: 'The file', content: { [type]: { schema: Type.Any() } } },
  default: ErrorBody,
});

export const byMessageId = Type.Object({
  messageId: Type.String({ description: 'A Message-ID without its angle brackets, percent-encoded' }),
});

export const filterParameters = {
  q: Type.Optional(
    Type.String({ description: `A search query. An empty one matches all mail. ${QUERY_LANGUAGE}` }),
  ),
  list: Type.Optional(Type.String({ description: 'Search only this list' })),
};

export const DEFAULT_PAGE_SIZE = 25;
const MAX_PAGE_SIZE = 1000;

export const pageParameters = {
  limit: Type.Optional(Type.Integer({ minimum: 1, maximum: MAX_PAGE_SIZE, default: DEFAULT_PAGE_SIZE })),
  cursor: Type.Optional(Type.String({ description: 'The `next` value of the previous page' })),
};
