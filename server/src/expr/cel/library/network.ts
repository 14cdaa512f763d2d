import { CelError, CelMap, isError, Opaque, unsupported, type Result } from '../values';
import { define, fn, method, type CelFunction, type Library } from './overload';

interface Range {
  readonly width: 32 | 128;
  readonly bits: bigint;
  readonly length: number;
}
type Address = Opaque<Range>;

function printAddress({ width, bits }: Range): string {
  if (width === 32) return [24n, 16n, 8n, 0n].map((shift) => (bits >> shift) & 255n).join('.');
  return new URL(
    `x://[${bits
      .toString(16)
      .padStart(32, '0')
      .replace(/(.{4})(?!$)/g, '$1:')}]`,
  ).hostname.slice(1, -1);
}

function readAddress(text: string): Range | undefined {
  const octets = text.split('.');
  if (octets.length === 4 && octets.every((octet) => /^(0|[1-9]\d{0,2})$/.test(octet) && Number(octet) < 256))
    return { width: 32, length: 32, bits: octets.reduce((bits, octet) => (bits << 8n) + BigInt(octet), 0n) };
  if (!/^[\da-f:.]+$/i.test(text) || !URL.canParse(`x://[${text}]`)) return undefined;
  const [head = [], tail = []] = new URL(`x://[${text}]`).hostname
    .slice(1, -1)
    .split('::')
    .map((half) => half.split(':').filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill('0'), ...tail];
  const bits = BigInt(`0x${groups.map((group) => group.padStart(4, '0')).join('')}`);
  // Kubernetes refuses IPv4 addresses in IPv6 form.
  return bits >> 32n === 0xffffn ? undefined : { width: 128, length: 128, bits };
}

const ipOf = (range: Range): Address =>
  new Opaque('IP', printAddress(range), { ...range, length: range.width });
const cidrOf = (range: Range): Address => new Opaque('CIDR', `${printAddress(range)}/${range.length}`, range);

function ip(text: string): Address | CelError {
  const range = readAddress(text);
  return range ? ipOf(range) : new CelError(`"${text}" is not an IP address`);
}

function cidr(text: string): Address | CelError {
  const [, address = '', length] = /^(.*)\/(0|[1-9]\d*)$/.exec(text) ?? [];
  const range = readAddress(address);
  return range && Number(length) <= range.width
    ? cidrOf({ ...range, length: Number(length) })
    : new CelError(`"${text}" is not a CIDR`);
}

function network(bits: bigint, { width, length }: Range): bigint {
  return (bits >> BigInt(width - length)) << BigInt(width - length);
}

function holds({ data: outer }: Address, inner: Address | CelError): Result {
  if (isError(inner)) return inner;
  return (
    outer.width === inner.data.width &&
    outer.length <= inner.data.length &&
    network(outer.bits, outer) === network(inner.data.bits, outer)
  );
}

function isIn(address: Address, ranges: string): boolean {
  return ranges
    .split(' ')
    .map(cidr)
    .some((range) => !isError(range) && holds(range, address) === true);
}

function addressTest(about: string, ranges: string, wanted = true): CelFunction {
  return define(
    about,
    method('IP', 'bool', (address: Address) => isIn(address, ranges) === wanted),
  );
}

type Url = Opaque<Readonly<Record<string, string | undefined>>>;

/** The plain forms that Go's parser reads without escaping anything; others are left unknown. */
const PLAIN_URL =
  /^(?:(?<scheme>[a-zA-Z][a-zA-Z\d+.-]*):\/\/(?:[\w.:-]*@)?(?<host>(?<hostname>[\w.-]*)(?::(?<port>\d*))?)|(?=\/[^/]|\/$))(?<path>\/[\w./~-]*)?(?:\?(?<query>[\w.=&/~-]*))?$/;

function url(text: string): Result {
  const parts = PLAIN_URL.exec(text)?.groups;
  if (parts) return new Opaque('URL', text, { ...parts, scheme: parts.scheme?.toLowerCase() });
  return /^([/*]|[a-zA-Z][a-zA-Z\d+.-]*:)/.test(text)
    ? unsupported(`the parts of "${text}"`)
    : new CelError(`"${text}" is not a URL`);
}

function urlPart(part: string): CelFunction {
  return define(
    `The ${part} of the URL.`,
    method('URL', 'string', ({ data }: Url) => data[part] ?? ''),
  );
}

function query({ data }: Url): Result {
  const found = new URLSearchParams(data.query);
  return new CelMap(new Map([...found.keys()].map((key) => [key, found.getAll(key)])));
}

/** `isURL` from `url`: whether the constructor accepts the text. */
export function accepted(construct: (text: string) => Result): (text: string) => Result {
  return (text) => {
    const result = construct(text);
    return isError(result) ? false : result instanceof Opaque ? true : result;
  };
}

export const NETWORK: Library = {
  ip: define(
    'An IP address.',
    fn('string', 'IP', ip),
    method('CIDR', 'IP', ({ data }: Address) => ipOf(data)),
  ),
  isIP: define('Whether the text is an IP address.', fn('string', 'bool', accepted(ip))),
  'ip.isCanonical': define(
    'Whether the address is in its canonical form.',
    fn('string', 'bool', (text: string) => {
      const address = ip(text);
      return isError(address) ? address : address.key === text;
    }),
  ),
  family: define(
    '4 or 6.',
    method('IP', 'int', ({ data }: Address) => (data.width === 32 ? 4n : 6n)),
  ),
  isUnspecified: addressTest('Whether it is 0.0.0.0 or ::.', '0.0.0.0/32 ::/128'),
  isLoopback: addressTest('Whether it is a loopback address.', '127.0.0.0/8 ::1/128'),
  isLinkLocalUnicast: addressTest('Whether it is a link-local unicast address.', '169.254.0.0/16 fe80::/10'),
  isLinkLocalMulticast: addressTest(
    'Whether it is a link-local multicast address.',
    ['224.0.0.0/24', ...[...'0123456789abcdef'].map((flags) => `ff${flags}2::/16`)].join(' '),
  ),
  isGlobalUnicast: addressTest(
    'Whether it is a global unicast address.',
    '0.0.0.0/32 255.255.255.255/32 127.0.0.0/8 169.254.0.0/16 224.0.0.0/4 ::/127 fe80::/10 ff00::/8',
    false,
  ),
  cidr: define('A range of IP addresses.', fn('string', 'CIDR', cidr)),
  isCIDR: define('Whether the text is a CIDR.', fn('string', 'bool', accepted(cidr))),
  containsIP: define(
    'Whether the range holds the address.',
    method('CIDR IP', 'bool', holds),
    method('CIDR string', 'bool', (range: Address, text: string) => holds(range, ip(text))),
  ),
  containsCIDR: define(
    'Whether the range holds the other.',
    method('CIDR CIDR', 'bool', holds),
    method('CIDR string', 'bool', (range: Address, text: string) => holds(range, cidr(text))),
  ),
  masked: define(
    'The range without its host bits.',
    method('CIDR', 'CIDR', ({ data }: Address) => cidrOf({ ...data, bits: network(data.bits, data) })),
  ),
  prefixLength: define(
    'The number after the slash.',
    method('CIDR', 'int', ({ data }: Address) => BigInt(data.length)),
  ),
  url: define('An absolute URL or path.', fn('string', 'URL', url)),
  isURL: define('Whether the text is an absolute URL or path.', fn('string', 'bool', accepted(url))),
  getScheme: urlPart('scheme'),
  getHost: urlPart('host'),
  getHostname: urlPart('hostname'),
  getPort: urlPart('port'),
  getEscapedPath: urlPart('path'),
  getQuery: define('The query parameters of the URL.', method('URL', 'map<string,list<string>>', query)),
};
