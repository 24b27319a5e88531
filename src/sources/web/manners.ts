// How this process introduces itself to another site, reaches it, and takes turns in asking it.
import { createRequire } from 'node:module';
import pLimit, { type LimitFunction } from 'p-limit';
import pTimeout from 'p-timeout';
import { EnvHttpProxyAgent } from 'undici';

const { version } = createRequire(import.meta.url)('patchtrail/package.json') as { version: string };

export const USER_AGENT = `patchtrail/${version}`;

/** curl and git take a proxy without a scheme, so people write it so. */
function proxyIn(variable: string): string {
  const proxy = process.env[variable] ?? process.env[variable.toUpperCase()] ?? '';
  return proxy === '' || proxy.includes('://') ? proxy : `http://${proxy}`;
}

export function agentFromEnvironment(): EnvHttpProxyAgent {
  const proxies = { httpProxy: proxyIn('http_proxy'), httpsProxy: proxyIn('https_proxy') };
  // Proxies commonly allow a tunnel only for HTTPS.
  return new EnvHttpProxyAgent({ ...proxies, proxyTunnel: false });
}

const turns = new Map<string, LimitFunction>();

/** Runs a task once no other task of this process talks to the URL's host. A task must not call this again. */
export async function inTurn<T>(url: URL, task: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  const turn = turns.get(url.host) ?? pLimit(1);
  turns.set(url.host, turn);
  const done = turn(() => {
    signal?.throwIfAborted();
    return task();
  });
  done.catch(() => undefined);
  return pTimeout(done, { milliseconds: Infinity, ...(signal && { signal }) });
}
