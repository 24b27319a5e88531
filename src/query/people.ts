import type { Query } from './tree.ts';
import { wordsOf } from './words.ts';

/** A longer text is no name. */
const MAX_NAME_WORDS = 5;

export const isWholeAddress = (text: string) => /^[^@\s]+@[^@\s]+\.[^@\s.*]{2,}$/.test(text);

/** The words of each term that asks for a person. */
function personTermsOf(query: Query): string[][] {
  if (query.type === 'and' || query.type === 'or') return query.parts.flatMap(personTermsOf);
  if (query.type === 'exact') return query.field === 'person' ? [wordsOf(query.value)] : [];
  const isSender = query.type === 'text' && query.fields.length === 1 && query.fields[0] === 'sender';
  return query.type === 'credit' || isSender ? [query.words] : [];
}

/** Those of these people whom a query names: as a whole, or in a term that asks for a person. */
export function filterNamed<Person extends { name: string | null; email: string | null }>(
  people: Person[],
  q: string,
  query: Query,
): Person[] {
  const names = [wordsOf(q), ...personTermsOf(query)].filter(
    ({ length }) => length > 0 && length <= MAX_NAME_WORDS,
  );
  if (names.length === 0) return [];
  const byAddress = new Map(people.map((person) => [person.email?.toLowerCase(), person]));
  return [...byAddress.values()].filter(({ name, email }) => {
    if (email === null) return false;
    const [own, address] = [wordsOf(name ?? ''), wordsOf(email)];
    return names.some(
      (words) => words.every((word) => own.includes(word)) || words.every((word, at) => word === address[at]),
    );
  });
}
