import { sql } from 'kysely';

/** A subquery for all addresses of a person. It follows chains of aliases, as `Aliases` does. */
export function addressesOf(address: string) {
  return sql<string>`(with recursive person (address) as (
      select address from aliases where ${address} in (address, same_as)
      union
      select case when aliases.address = person.address then same_as else aliases.address end
      from person join aliases on person.address in (aliases.address, same_as))
    select address from person union select ${address})`;
}
