// Reads what packing.py writes.

/** Reads the next number of an iterator over bytes. At their end, it gives 0. */
function varint(bytes) {
  let rest = 0;
  for (let weight = 1; ; weight *= 128) {
    const byte = bytes.next().value ?? 0;
    rest += (byte % 128) * weight;
    if (byte < 128) return rest % 2 ? -(rest + 1) / 2 : rest / 2;
  }
}

/** Takes a column and its children from the body, and returns a function that gives its next value. */
function column([meaning, ...children], body) {
  const numbers = Uint8Array.from({ length: varint(body) }, () => body.next().value).values();
  const below = new Map(children.map(([name, ...child]) => [name, column(child, body)]));
  const next = (name) => below.get(name)();
  let [total, known] = [0, 0];
  return () => {
    const number = varint(numbers);
    if (!Array.isArray(meaning)) return (meaning < 0 ? (total += number) : number) / Math.abs(meaning);
    const entry = meaning[number < 0 ? known++ : number];
    if (typeof entry === "string") return entry.replaceAll("#", () => String(next("0")).replace("-1", "#"));
    if (Array.isArray(entry)) return Object.fromEntries(entry.map((key) => [key, next(key.replace(/^\d+$/, ""))]));
    return entry instanceof Object ? Array.from({ length: next("1") }, () => next("")) : entry;
  };
}

export async function unpack(text) {
  const packed = new Blob([Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))]);
  const stream = packed.stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const end = bytes.indexOf("\n".charCodeAt(0));
  const head = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  return column(head, bytes.subarray(end + 1).values())();
}
