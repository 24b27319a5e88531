// Chooses a proxy as curl and git do. undici's own choice comes too late, once a name has given way to its address.
import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

export type ProxyVariables = Record<string, string | undefined>;

const PROXY_SCHEMES = ['http:', 'https:', 'socks5:'];

const read = (env: ProxyVariables, name: string) =>
  env[name]?.trim() || env[name.toUpperCase()]?.trim() || '';
const bare = (host: string) => host.replace(/^\[(.*)\]$/, '$1').replace(/\.$/, '');

function isInRange(address: string, range: string): boolean {
  const parsed = ipaddr.parse(address);
  if (isIP(range)) return parsed.toString() === ipaddr.parse(range).toString();
  if (!ipaddr.isValidCIDR(range)) return false;
  const network = ipaddr.parseCIDR(range);
  return network[0].kind() === parsed.kind() && parsed.match(network);
}

/** An entry of no_proxy is "*", a domain, an address or a range, and may have a port. */
function covers(entry: string, { hostname, port, protocol }: URL): boolean {
  const [, name = entry, onlyPort] = /^([^:]+|\[.+\]):(\d+)$/.exec(entry) ?? [];
  if (onlyPort && onlyPort !== (port || (protocol === 'https:' ? '443' : '80'))) return false;
  if (name === '*') return true;
  const host = bare(hostname);
  return isIP(host)
    ? isInRange(host, bare(name))
    : `.${host}`.endsWith(`.${bare(name).replace(/^\*?\./, '')}`);
}

/** A proxy would take these for itself. */
const LOOPBACK = ['localhost', '127.0.0.0/8', '::1'];

/** The URL of the proxy that leads to `url`, or undefined to connect directly. */
export function proxyFor(url: URL, env: ProxyVariables): string | undefined {
  const variable = url.protocol === 'https:' ? 'https_proxy' : 'http_proxy';
  const typed = read(env, variable);
  const exempt =
    read(env, 'no_proxy')
      .toLowerCase()
      .match(/[^\s,]+/g) ?? [];
  if (!typed || [...LOOPBACK, ...exempt].some((entry) => covers(entry, url))) return undefined;
  const proxy = URL.parse(typed.includes('://') ? typed.replace(/^socks5h:/, 'socks5:') : `http://${typed}`);
  if (!proxy || !PROXY_SCHEMES.includes(proxy.protocol))
    throw new Error(`expected ${variable} to be a URL such as http://proxy.example.org:3128`);
  return proxy.href;
}
