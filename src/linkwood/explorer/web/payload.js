// Reads what Python sent: JSON in which each numeric array is little-endian bytes in base64.

const ARRAYS = { uint8: Uint8Array, int32: Int32Array, float64: Float64Array };

/** `value` with its packed arrays turned into typed arrays, at any depth of objects. */
export function unpack(value) {
  if (value?.constructor !== Object) return value;
  if (value.dtype) return new ARRAYS[value.dtype](bytesOf(value.base64).buffer);
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, unpack(each)]));
}

function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

const embedded = document.getElementById("payload");

/** The rows, their pictures and the first tree; see `content.py`. */
export const data = unpack(JSON.parse(embedded.textContent));
embedded.remove();

/** A row's name, or its number where it has none. */
export const nameOf = (row) => (data.names ? data.names[row] : String(row));
