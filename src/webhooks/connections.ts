// How a request reaches its receiver, directly or through a proxy, past the guard against private addresses.
import { isIP } from 'node:net';
import { Agent, Pool, ProxyAgent, type Dispatcher } from 'undici';
import {
  guardedResolver,
  isPrivateHost,
  isPublicAddress,
  privateAddressError,
  systemResolver,
  toLookup,
  type Resolver,
} from './address.ts';
import { describeFailure } from './outcome.ts';
import { proxyFor, type ProxyVariables } from './proxy.ts';

export interface ConnectionOptions {
  resolve?: Resolver;
  isPublic?: (address: string) => boolean;
  env?: ProxyVariables;
}

export function createConnections(
  { resolve = systemResolver, isPublic = isPublicAddress, env = process.env }: ConnectionOptions,
  timeoutMs: number,
) {
  // With one pool, a connection to a private address could be reused by a webhook that may not reach it.
  const guarded = new Agent({ connect: { lookup: toLookup(guardedResolver(resolve, isPublic)) } });
  const open = new Agent({ connect: { lookup: toLookup(resolve) } });
  const proxies = new Map<string, ProxyAgent>();
  let closedBy: Error | undefined;

  function through(uri: string, proxyTunnel: boolean): ProxyAgent {
    if (closedBy) throw closedBy;
    const key = `${proxyTunnel} ${uri}`;
    // A request's signal does not end the wait for a tunnel.
    const clientFactory = (origin: URL, options: object) =>
      new Pool(origin, { ...options, headersTimeout: 2 * timeoutMs });
    const agent = proxies.get(key) ?? new ProxyAgent({ uri, proxyTunnel, clientFactory });
    proxies.set(key, agent);
    return agent;
  }

  const resolveForProxy = guardedResolver(
    (host) =>
      resolve(host).catch((error: unknown) => {
        throw new Error(
          `cannot check that ${host} is public (${describeFailure(error)}); a webhook with --allow-private leaves the name to the proxy`,
        );
      }),
    isPublic,
  );

  /** A proxy would look the name up again, and might get a private address. */
  async function withCheckedAddress(url: URL): Promise<URL> {
    if (url.hostname.startsWith('[') || isIP(url.hostname)) return url;
    const found = await resolveForProxy(url.hostname);
    // Many proxies have no IPv6.
    const hostname = found.find(({ family }) => family === 4)?.address ?? `[${found[0]?.address}]`;
    return new URL(`${url.protocol}//${hostname}:${url.port}${url.pathname}${url.search}`);
  }

  return {
    /** `target` may have an address in place of the name, so send `url.host` as Host. The certificate is checked against that. */
    async route(url: URL, allowsPrivate: boolean): Promise<{ target: URL; dispatcher: Dispatcher }> {
      // An address in the URL is never looked up.
      if (!allowsPrivate && isPrivateHost(url.hostname)) throw privateAddressError(url.hostname);
      const proxy = proxyFor(url, env);
      if (!proxy) return { target: url, dispatcher: allowsPrivate ? open : guarded };
      // Proxies commonly allow a tunnel only for HTTPS, but without one they replace the Host header.
      if (allowsPrivate) return { target: url, dispatcher: through(proxy, false) };
      return { target: await withCheckedAddress(url), dispatcher: through(proxy, true) };
    },
    async destroy(reason: Error): Promise<void> {
      closedBy = reason;
      await Promise.all([guarded, open, ...proxies.values()].map((agent) => agent.destroy(reason)));
    },
  };
}
