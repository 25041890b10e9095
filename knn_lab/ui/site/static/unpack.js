// The site's large files, which are gzipped whatever the host does.

// `onBytes` hears of each piece as it arrives.
export async function unpacked(name, type, onBytes = () => {}) {
  const response = await fetch(new URL(name, import.meta.url));
  if (!response.ok) throw new Error(`${name}: status ${response.status}`);
  const counter = new TransformStream({
    transform(piece, onward) {
      onBytes(piece.length);
      onward.enqueue(piece);
    },
  });
  return new Response(response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip")), { headers: { "Content-Type": type } });
}

export const scriptAddress = async (name, onBytes) => URL.createObjectURL(await (await unpacked(name, "text/javascript", onBytes)).blob());
