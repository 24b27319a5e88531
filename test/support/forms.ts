import { pino } from 'pino';
import { readsThrough } from '../../src/http/read-client.ts';
import { runRead } from '../../src/http/reads.ts';
import { createServer } from '../../src/http/server.ts';
import { readSettings } from '../../src/settings/settings.ts';
import './http-plugins.ts';

export const csrfOf = ({ body }) => /name="_csrf" value="([^"]+)"/.exec(body)[1];
export const cookiesOf = ({ cookies }) => Object.fromEntries(cookies.map(({ name, value }) => [name, value]));

/** A server in this process, to which a test can sign in and post forms. */
export async function serveForms(store, env = {}) {
  const server = await createServer({
    store,
    reads: readsThrough((request) => runRead(store, request)),
    dispatcher: { wake() {}, check: async () => {} },
    sender: undefined,
    settings: await readSettings(env),
    log: pino({ level: 'silent' }),
  });
  const get = (url, cookies = {}, headers = {}) => server.inject({ url, cookies, headers });
  const post = (url, fields, cookies, headers = {}, remoteAddress?) =>
    server.inject({
      method: 'POST',
      remoteAddress,
      url,
      cookies,
      headers: { 'content-type': 'application/x-www-form-urlencoded', ...headers },
      payload: new URLSearchParams(fields).toString(),
    });
  async function signIn(token, back = '/') {
    const form = await get('/_/sign-in');
    return post('/_/sign-in', { token, back, _csrf: csrfOf(form) }, cookiesOf(form));
  }
  const api = (token, method, url, payload?) =>
    server.inject({ method, url, payload, headers: { authorization: `Bearer ${token}` } });
  return { server, get, post, signIn, api };
}
