import { lookup, type LookupAddress } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import { promisify } from 'node:util';
import ipaddr from 'ipaddr.js';
import type { WebhookFormat } from '../store/durable-schema.ts';

export type Resolver = (host: string) => Promise<LookupAddress[]>;

export const systemResolver: Resolver = (host) => promisify(lookup)(host, { all: true });

/** The library calls unassigned IPv6 space unicast too, and `::a.b.c.d` lies there. */
const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR('2000::/3');

export function isPublicAddress(address: string): boolean {
  const parsed = ipaddr.process(address);
  return parsed.range() === 'unicast' && (parsed instanceof ipaddr.IPv4 || parsed.match(GLOBAL_IPV6));
}

/** Tells whether a host is private without resolving it. Other names are checked each time they are resolved. */
export function isPrivateHost(hostname: string): boolean {
  const host = hostname.replace(/^\[(.*)\]$/, '$1');
  return isIP(host) ? !isPublicAddress(host) : /(?:^|\.)localhost\.?$/.test(host);
}

export function privateAddressError(host: string): Error {
  return new Error(`refused: ${host} is a loopback, private or link-local address`);
}

/** Resolves to allowed addresses only. Connect to these same addresses, so that a name cannot change in between. */
export function guardedResolver(resolve: Resolver, isAllowed: (address: string) => boolean): Resolver {
  return async (host) => {
    const allowed = (await resolve(host)).filter(({ address }) => isAllowed(address));
    if (allowed.length === 0) throw privateAddressError(host);
    return allowed;
  };
}

export function toLookup(resolve: Resolver): LookupFunction {
  return (host, { all }, done) => {
    resolve(host).then(
      (found) => (all ? done(null, found) : done(null, found[0]?.address ?? '', found[0]?.family)),
      (error: Error) => done(error, ''),
    );
  };
}

/** Returns the address of a stored target, or undefined if the target is an HTTP URL. */
export function mailAddressOf(url: string): string | undefined {
  return url.startsWith('mailto:') ? url.slice('mailto:'.length) : undefined;
}

/** A key is a long path segment with a digit or a capital, unlike the ordinary words of a path. */
const KEY_IN_PATH = /(?<=\/)(?=[^/]*[\dA-Z])[^/]{20,}/g;

/**
 * Masks the login, the query and any key in the path of a URL, since receivers put secrets in all three. The path
 * of a chat URL is a secret whatever it looks like.
 */
export function withoutSecrets(url: string, format?: WebhookFormat): string {
  if (mailAddressOf(url)) return url;
  const { protocol, username, password, host, pathname, search } = new URL(url);
  const path = format === 'chat' ? '/***' : pathname.replace(KEY_IN_PATH, '***');
  return `${protocol}//${username || password ? '***@' : ''}${host}${path}${search && '?***'}`;
}
