// Bodies come as JSON or as forms, in which every value is text and a list is a repeated field.
import formbody from '@fastify/formbody';
import { asError } from 'catch-unknown';
import type { FastifyRequest } from 'fastify';
import { BadInput } from '../../archive/errors.ts';
import { requireText } from '../../archive/tracking/validate.ts';
import type { Server } from '../../http/context.ts';
import { FieldErrors } from './errors.ts';
import { parseId } from './route.ts';

/** Reads one field, or throws `BadInput`. */
export type Field<Value> = (value: unknown) => Value;

async function parseMultipart({ headers }: FastifyRequest, body: Buffer) {
  const response = new Response(new Uint8Array(body), {
    headers: { 'content-type': headers['content-type'] ?? '' },
  });
  const form = await response.formData().catch((error: unknown) => {
    throw new BadInput(`the form cannot be read: ${asError(error).message}`);
  });
  const valuesOf = (name: string) => (form.getAll(name).length > 1 ? form.getAll(name) : form.get(name));
  return Object.fromEntries([...new Set(form.keys())].map((name) => [name, valuesOf(name)]));
}

export async function acceptForms(server: Server): Promise<void> {
  await server.register(formbody);
  server.addContentTypeParser('multipart/form-data', { parseAs: 'buffer' }, parseMultipart);
}

export const expected = (what: string, value: unknown) =>
  new BadInput(`expected ${what}, got ${JSON.stringify(value)}`);

export const text =
  (maxLength: number): Field<string> =>
  (value) => {
    if (typeof value !== 'string' && typeof value !== 'number') throw expected('text', value);
    requireText('this field', String(value), maxLength);
    return String(value).trim();
  };

export const url =
  (maxLength: number): Field<string> =>
  (value) => {
    const typed = text(maxLength)(value);
    if (typed !== '' && (!URL.parse(typed)?.host || /\s/.test(typed))) throw expected('a URL', value);
    return typed;
  };

export const boolean: Field<boolean> = (value) => {
  const typed = typeof value === 'string' ? value : JSON.stringify(value);
  if (/^(?:true|t|yes|y|on|1)$/i.test(typed)) return true;
  if (/^(?:false|f|no|n|off|0)$/i.test(typed)) return false;
  throw expected('true or false', value);
};

export const id: Field<number> = (value) => {
  const number = parseId(typeof value === 'string' ? value.trim() : JSON.stringify(value));
  if (number === undefined) throw expected('a whole number', value);
  return number;
};

/** The id of another item. A client that sends back an answer has the item itself in its place. */
export const reference: Field<number> = (value) => id((value as { id?: unknown } | null)?.id ?? value);

export const listOf =
  <Value>(item: Field<Value>): Field<Value[]> =>
  (value) =>
    value === '' ? [] : [value].flat().map(item);

/** A form has no null, and sends an empty value for it. */
export const orNull =
  <Value>(field: Field<Value>): Field<Value | null> =>
  (value) =>
    value === null || value === '' ? null : field(value);

/** Reads the fields that are present. Others are passed over, since clients send back whole answers. */
export function readBody<Fields extends Record<string, Field<unknown>>>(
  body: unknown,
  fields: Fields,
  required: (keyof Fields)[] = [],
): { [Name in keyof Fields]?: ReturnType<Fields[Name]> } {
  const given = (body ?? {}) as Record<string, unknown>;
  if (typeof given !== 'object' || Array.isArray(given))
    throw new FieldErrors({ non_field_errors: ['expected a JSON object or a form'] });
  // `curl -d` calls every body a form. JSON then reads as one unknown field, and would change nothing.
  if (Object.keys(given).some((name) => name.trimStart().startsWith('{')))
    throw new BadInput('expected a form, got JSON; send it with "Content-Type: application/json"');
  const values: Record<string, unknown> = {};
  const errors: Record<string, string[]> = {};
  for (const [name, field] of Object.entries(fields)) {
    try {
      if (given[name] !== undefined) values[name] = field(given[name]);
      else if (required.includes(name)) errors[name] = ['This field is required.'];
    } catch (error) {
      if (!(error instanceof BadInput)) throw error;
      errors[name] = [error.message];
    }
  }
  if (Object.keys(errors).length > 0) throw new FieldErrors(errors);
  return values as { [Name in keyof Fields]?: ReturnType<Fields[Name]> };
}

/** For projects and users, the specification gives each refused field one reason, and not a list of them. */
export function readBodyWithPlainErrors<Fields extends Record<string, Field<unknown>>>(
  body: unknown,
  fields: Fields,
) {
  try {
    return readBody(body, fields);
  } catch (error) {
    if (!(error instanceof FieldErrors)) throw error;
    throw new FieldErrors(
      Object.fromEntries(Object.entries(error.fields).map(([name, reasons]) => [name, String(reasons)])),
    );
  }
}
