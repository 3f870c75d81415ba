// The figures' colours, as CSS text and as 32-bit pixels.

import { data } from "cutter/payload.js";

const channels = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));

/** The pixel that lies `share` of the way from one colour to another. */
export function pixel(from, to = from, share = 0) {
  const goal = channels(to);
  const mixed = channels(from).map((level, i) => Math.round(level + share * (goal[i] - level)));
  return new Uint32Array(Uint8Array.of(...mixed, 255).buffer)[0];
}

export const { palette: PALETTE, ink: INK, noise: GREY } = data.colours;
export const MUTED = "#5f6875";
export const GRID = "#eceef1";
export const ACCENT = "#c2183c";

export const colourOf = (label) => PALETTE[label % PALETTE.length];

/** The palette as pixels, faded towards white by `share`. */
export const shades = (share) => Uint32Array.from(PALETTE, (hex) => pixel(hex, "#ffffff", share));

export const STRONG = shades(0);
export const FAINT = shades(0.8);
