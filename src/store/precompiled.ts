import { sql, type Compilable, type CompiledQuery } from 'kysely';
import { inChunks, padded } from './chunks.ts';
import type { Database } from './schema.ts';

/** Stands in for a value while a statement is compiled. */
class Slot {
  constructor(readonly at: number) {}
}

const placeholders = new WeakMap<Database, string>();

/** Tells the dialects apart, by how each writes a parameter. */
function placeholderOf(db: Database): string {
  if (!placeholders.has(db)) placeholders.set(db, sql`${0}`.compile(db).sql);
  return placeholders.get(db) ?? '';
}

/**
 * Builds a statement once for each number of values, since Kysely takes longer to build a small one than SQLite
 * takes to run it. `build` gets stand-ins, which it may only pass on as parameters.
 */
export function precompiled<Values extends unknown[], Row>(
  build: (db: Database, values: Values) => Compilable<Row>,
): (db: Database, values: Values) => Promise<Row[]> {
  const statements = new Map<string, CompiledQuery<Row>>();
  return async (db, values) => {
    const key = `${placeholderOf(db)} ${values.length}`;
    const statement =
      statements.get(key) ?? build(db, values.map((_, at) => new Slot(at)) as Values).compile();
    statements.set(key, statement);
    const parameters = statement.parameters.map((each) => (each instanceof Slot ? values[each.at] : each));
    return (await db.executeQuery<Row>({ ...statement, parameters })).rows;
  };
}

/** As `precompiledIn`, for a statement that has a few forms, such as one for each column. */
export function precompiledBy<Form extends string, Value, Row>(
  build: (db: Database, form: Form, values: Value[]) => Compilable<Row>,
): (db: Database, form: Form, values: Iterable<Value>) => Promise<Row[]> {
  const forms = new Map<Form, (db: Database, values: Iterable<Value>) => Promise<Row[]>>();
  return (db, form, values) => {
    const run = forms.get(form) ?? precompiledIn((each, chunk: Value[]) => build(each, form, chunk));
    forms.set(form, run);
    return run(db, values);
  };
}

/** As `precompiled`, for the values of an `in (…)`. */
export function precompiledIn<Value, Row>(
  build: (db: Database, values: Value[]) => Compilable<Row>,
): (db: Database, values: Iterable<Value>) => Promise<Row[]> {
  const run = precompiled(build);
  return (db, values) => inChunks(values, (chunk) => ({ execute: () => run(db, padded(chunk)) }));
}
