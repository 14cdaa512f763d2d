type Encoding = 'utf-8' | 'utf-8-bom' | 'utf-16le' | 'utf-16le-bom' | 'utf-16be' | 'utf-16be-bom' | 'latin1';

interface Decoded {
  /** Without a byte order mark. */
  readonly text: string;
  readonly encoding: Encoding;
}

const BYTE_ORDER_MARK = '\uFEFF';

/** Undefined for binary content. `encode` gives the same bytes back. */
export function decode(bytes: Uint8Array): Decoded | undefined {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const encoding = encodingOf(buffer);
  if (encoding.startsWith('utf-16') && buffer.length % 2 === 1) return undefined;
  const ordered = encoding.startsWith('utf-16be') ? Buffer.from(buffer).swap16() : buffer;
  const text = ordered.toString(encoding.startsWith('utf-16') ? 'utf16le' : 'utf8');
  if (text.includes('\0')) return undefined;
  if (encoding.startsWith('utf-8') && text.includes('\uFFFD') && !buffer.equals(Buffer.from(text)))
    return { text: buffer.toString('latin1'), encoding: 'latin1' };
  return { text: encoding.endsWith('-bom') ? text.slice(1) : text, encoding };
}

export function encode(text: string, encoding: Encoding): Uint8Array {
  const marked = encoding.endsWith('-bom') ? BYTE_ORDER_MARK + text : text;
  if (!encoding.startsWith('utf-16')) return Buffer.from(marked, encoding === 'latin1' ? 'latin1' : 'utf8');
  const bytes = Buffer.from(marked, 'utf16le');
  return encoding.startsWith('utf-16be') ? bytes.swap16() : bytes;
}

/** Without a mark, YAML starts with an ASCII character, so a zero byte shows the order. */
function encodingOf([first, second, third]: Uint8Array): Encoding {
  if (first === 0xef && second === 0xbb && third === 0xbf) return 'utf-8-bom';
  if (first === 0xff && second === 0xfe) return 'utf-16le-bom';
  if (first === 0xfe && second === 0xff) return 'utf-16be-bom';
  if (first === 0) return 'utf-16be';
  return second === 0 ? 'utf-16le' : 'utf-8';
}
