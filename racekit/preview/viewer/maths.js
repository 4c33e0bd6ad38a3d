// Space is the engine's: metres, +Z up, facing +Y. Quaternions are w, x, y, z.
// A transform is three rows of four numbers: [linear | offset].

export const add = (a, b) => a.map((value, i) => value + b[i]);
export const subtract = (a, b) => a.map((value, i) => value - b[i]);
export const times = (a, factor) => a.map((value) => value * factor);
export const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
export const lerp = (a, b, share) => a + share * (b - a);
export const mix = (a, b, share) => a.map((value, i) => lerp(value, b[i], share));
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const row = (array, index, width) => Array.from(array.subarray(index * width, (index + 1) * width));

export function blend(a, b, share) {
  const mixed = mix(a, dot(a, b) < 0 ? times(b, -1) : b, share);
  return times(mixed, 1 / Math.hypot(...mixed));
}

export function rigid([w, x, y, z], origin) {
  return [
    [1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y), origin[0]],
    [2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x), origin[1]],
    [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y), origin[2]],
  ].flat();
}

export const scaling = ([x, y, z], [a, b, c] = [0, 0, 0]) => [x, 0, 0, a, 0, y, 0, b, 0, 0, z, c];

export const UNMOVED = scaling([1, 1, 1]);

export function compose(a, b) {
  const product = [];
  for (let r = 0; r < 12; r += 4) {
    for (let c = 0; c < 4; c++) {
      product.push(a[r] * b[c] + a[r + 1] * b[4 + c] + a[r + 2] * b[8 + c] + (c === 3 ? a[r + 3] : 0));
    }
  }
  return product;
}

export const apply = (m, [x, y, z]) => [0, 4, 8].map((r) => m[r] * x + m[r + 1] * y + m[r + 2] * z + m[r + 3]);
export const originOf = (m) => [m[3], m[7], m[11]];

export function invertRigid(m) {
  return [0, 1, 2].flatMap((c) => {
    const axis = [m[c], m[4 + c], m[8 + c]];
    return [...axis, -dot(axis, originOf(m))];
  });
}
