// What a client asks of git-upload-pack, in the pkt-line format of gitprotocol-common(5).

export class BadRequest extends Error {}

/** A line without its length, or the number of a marker such as the flush packet. */
type Packet = string | number;

const LENGTH_DIGITS = 4;
const NAMES_OBJECT = /^(want|have|shallow) ([0-9a-f]{64}|[0-9a-f]{40})(?=[ \n]|$)/;
/** git reads an id in either case, and ignores what follows it. A line that only git would understand is refused. */
const MAY_NAME_OBJECT = /^(?:want|have|shallow)[ -]/;

export function toPacketLine(text: string): string {
  return (text.length + LENGTH_DIGITS).toString(16).padStart(LENGTH_DIGITS, '0') + text;
}

function split(text: string): Packet[] {
  const packets: Packet[] = [];
  for (let at = 0; at < text.length;) {
    const digits = text.slice(at, at + LENGTH_DIGITS);
    const length = /^[0-9a-f]{4}$/i.test(digits) ? Number.parseInt(digits, 16) : Infinity;
    if (at + length > text.length) throw new BadRequest(`expected a packet of git's protocol at byte ${at}`);
    packets.push(length < LENGTH_DIGITS ? length : text.slice(at + LENGTH_DIGITS, at + length));
    at += Math.max(length, LENGTH_DIGITS);
  }
  return packets;
}

export class FetchRequest {
  private readonly packets: Packet[];
  private readonly lines: string[];

  constructor(body: Buffer) {
    this.packets = split(body.toString('latin1'));
    this.lines = this.packets.filter((packet) => typeof packet === 'string');
    if (this.lines.some((line) => MAY_NAME_OBJECT.test(line) && !NAMES_OBJECT.test(line)))
      throw new BadRequest('expected a full object id in lower case after "want", "have" or "shallow"');
    const commands = this.valuesOf('command=');
    if (commands.length > 1 || commands.some((command) => command !== 'ls-refs' && command !== 'fetch'))
      throw new BadRequest('expected one command, which is "ls-refs" or "fetch"');
  }

  private valuesOf(start: string): string[] {
    return this.lines.flatMap((line) => (line.startsWith(start) ? line.slice(start.length).trimEnd() : []));
  }

  /** The starts of the refs that it asks to have listed, or null if it asks for objects. */
  get prefixes(): string[] | null {
    if (!this.valuesOf('command=').includes('ls-refs')) return null;
    const prefixes = this.valuesOf('ref-prefix ');
    return prefixes.length > 0 ? prefixes : [''];
  }

  idsOf(...kinds: ('want' | 'have' | 'shallow')[]): string[] {
    const named = this.lines.map((line) => NAMES_OBJECT.exec(line) ?? []);
    return [
      ...new Set(named.flatMap(([, kind, id]) => (id && kinds.some((each) => each === kind) ? id : []))),
    ];
  }

  /**
   * The request, in which every other object is one that does not exist. git would tell whether it has an object that
   * the client claims to have, and send deltas against it. Dropping the line would end the negotiation too early.
   */
  naming(known: Set<string>): Buffer {
    const mask = (line: string) =>
      line.replace(NAMES_OBJECT, (whole, kind: string, id: string) =>
        known.has(id) ? whole : `${kind} ${'f'.repeat(id.length)}`,
      );
    const parts = this.packets.map((packet) =>
      typeof packet === 'string' ? toPacketLine(mask(packet)) : String(packet).padStart(LENGTH_DIGITS, '0'),
    );
    return Buffer.from(parts.join(''), 'latin1');
  }
}
