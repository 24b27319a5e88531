import Type from 'typebox';
import { nullable, PersonRecord, QueuePage, SearchPage, SeriesPage, text } from './schemas.ts';

export const Hints = Type.Array(
  Type.Object({
    message: text,
    query: nullable(Type.String({ description: 'The query that was probably meant' })),
  }),
  { description: 'Signs that the query does not say what was meant' },
);

export const SearchResults = Type.Object({
  ...SearchPage.properties,
  previous: nullable(Type.String({ description: 'The cursor of the page before' })),
  hints: Hints,
});

export const SeriesResults = Type.Object({ ...SeriesPage.properties, hints: Hints });

export const QueueResults = Type.Object({ ...QueuePage.properties, hints: Hints });

export const PersonWithAddresses = Type.Object({
  ...PersonRecord.properties,
  addresses: Type.Array(text, {
    description: 'The addresses that a mailmap gives this person, all of which are counted',
  }),
});
