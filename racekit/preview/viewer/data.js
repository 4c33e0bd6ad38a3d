// What racekit wrote into the page. Meshes, textures and clips are parsed only when they are first shown.

const parsed = (id) => JSON.parse(document.getElementById(id).textContent);

export const scene = parsed("scene");

export const blob = (number) => parsed(`blob-${number}`);

export function unpack(text, Kind = Float32Array) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return new Kind(bytes.buffer);
}

export function cached(make) {
  const made = new Map();
  return (key) => {
    if (!made.has(key)) made.set(key, make(key));
    return made.get(key);
  };
}
