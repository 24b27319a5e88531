import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import Ajv from 'ajv/dist/2020.js';
import { pino } from 'pino';
import { parse } from 'yaml';
import { createToken } from '../../src/archive/access/tokens.ts';
import { readsThrough } from '../../src/http/read-client.ts';
import { runRead } from '../../src/http/reads.ts';
import { createServer } from '../../src/http/server.ts';
import { readSettings } from '../../src/settings/settings.ts';
import './http-plugins.ts';

/** Serves an archive in this process. Paths are below `/api/`, and `token` has every scope. */
export async function servePatchworkApi(store, env = {}) {
  const server = await createServer({
    store,
    reads: readsThrough((request) => runRead(store, request)),
    dispatcher: { wake() {}, check: async () => {} },
    sender: undefined as any,
    settings: await readSettings(env),
    log: pino({ level: 'silent' }),
  });
  const tokenFor = async (name, scopes, options = {}) =>
    `Token ${(await createToken(store, name, scopes, options)).token}`;
  let admin;
  const call = async (method, path, payload?, headers?) =>
    server.inject({
      method,
      url: path.startsWith('http') ? path : `/api/${path}`,
      payload,
      headers: headers ?? {
        authorization: await (admin ??= tokenFor('maint', ['admin'], { email: 'ada@example.org' })),
      },
    });
  const get = async (path) => (await call('GET', path)).json();
  return {
    server,
    tokenFor,
    call,
    get,
    /** The Message-IDs in a list, up to the "@". */
    names: async (path) => (await get(path)).map(({ msgid }) => msgid.slice(1).split('@')[0]),
    patch: async (name, list = 'dev') => (await get(`patches/?project=${list}&msgid=${name}@example.org`))[0],
  };
}

const SPECIFICATIONS = resolve(process.env.PATCHTRAIL_SHARED ?? '../shared', 'corpus/patchwork/api');
export const hasSpecifications = existsSync(SPECIFICATIONS);

/** Reads Patchwork's OpenAPI file. `problemsOf` lists what is wrong with an answer, by its method and path. */
export function loadSpecification(version) {
  const { paths, components } = parse(readFileSync(resolve(SPECIFICATIONS, `${version}.yaml`), 'utf8'));
  const { schemas } = components;
  // Patchwork itself answers null in these three fields, and its clients rely on that.
  for (const [properties, name] of [
    [schemas.Series.properties, 'cover_letter'],
    [schemas.PatchList.properties, 'hash'],
    [schemas.PatchDetail.allOf[1].properties, 'diff'],
  ])
    properties[name] = { anyOf: [{ type: 'null' }, properties[name]] };
  // Formats are only annotations in OpenAPI 3.1, and Patchwork gives "" for a URL that is not set.
  const ajv = new Ajv({ strict: false, validateFormats: false, code: { optimize: false } }).addSchema(
    { components },
    'api',
  );
  const operations = Object.entries<any>(paths).flatMap(([path, methods]) =>
    Object.entries<any>(methods).flatMap(([method, { responses }]) =>
      responses ? { method: method.toUpperCase(), path: path.replace(/\/$/, ''), responses } : [],
    ),
  );
  function problemsOf(operation, { statusCode, body }) {
    const schema = operation.responses[statusCode]?.content['application/json'].schema;
    if (!schema) return [`the status ${statusCode} is not specified`];
    const value = JSON.parse(body);
    if (Array.isArray(value) !== !!schema.items) return ['a list was expected, or none'];
    const { $ref, discriminator } = schema.items ?? schema;
    return [value].flat().flatMap((each) => {
      const validate = ajv.getSchema(`api${$ref ?? discriminator.mapping[each.category]}`);
      return validate(each) ? [] : ajv.errorsText(validate.errors);
    });
  }
  return { operations, schemas, problemsOf };
}
