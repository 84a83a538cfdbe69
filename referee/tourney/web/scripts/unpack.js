// Reads what packing.py writes.

function varints(bytes) {
  const numbers = [];
  let [rest, weight] = [0, 1];
  for (const byte of bytes) {
    rest += (byte % 128) * weight;
    weight *= 128;
    if (byte > 127) continue;
    numbers.push(rest % 2 ? -(rest + 1) / 2 : rest / 2);
    [rest, weight] = [0, 1];
  }
  return numbers;
}

/** Returns a function that gives a column's next value. `take` gives the next so many bytes of the body. */
function column({ size, scale, sums, entries, children }, take) {
  const numbers = varints(take(size)).values();
  const below = new Map(children.map(([name, child]) => [name, column(child, take)]));
  const item = (key) => below.get(/^[0-9]+$/.test(key) ? "" : key)();
  let [total, known] = [0, 0];
  return () => {
    const number = numbers.next().value ?? 0;
    if (scale) return (sums ? (total += number) : number) / scale;
    const entry = entries[number < 0 ? known++ : number];
    if (Array.isArray(entry)) return Object.fromEntries(entry.map((key) => [key, item(key)]));
    return entry instanceof Object ? Array.from(entry, () => item("")) : entry;
  };
}

export async function unpack(text) {
  const packed = new Blob([Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))]);
  const stream = packed.stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  let used = 0;
  const take = (size) => bytes.subarray(used, (used += size));
  const head = JSON.parse(new TextDecoder().decode(take(bytes.indexOf(10) + 1)));
  return column(head, take)();
}
