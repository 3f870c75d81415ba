// Numbers for people: short forms, round values and axis ticks.

const grouped = new Intl.NumberFormat("en", { maximumSignificantDigits: 15 });

const compact = new Intl.NumberFormat("en", { maximumSignificantDigits: 15, notation: "compact" });

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export const count = (amount, noun) =>
  `${grouped.format(amount)} ${noun}${amount === 1 ? "" : "s"}`;

export function short(value, digits = 4) {
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  return size && (size < 1e-4 || size >= 1e7) ? rounded.toExponential() : grouped.format(rounded);
}

/** A round value as an axis shows it: 2.5M, but 2,501,000 in full. */
export function tickText(value) {
  const [full, brief] = [short(value, 12), compact.format(Number(value.toPrecision(12)))];
  return Math.abs(value) >= 1e5 && brief.length < Math.min(full.length, 6) ? brief : full;
}

/** A number of few digits strictly between `low` and `high`; `low` if there is none. */
export function roundBetween(low, high) {
  for (let digits = 1; digits <= 17; digits++) {
    const value = Number((low / 2 + high / 2).toPrecision(digits));
    if (low < value && value < high) return value;
  }
  return low;
}

/** A positive number, rounded to 1, 2 or 5 times a power of ten. */
export function oneTwoFive(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= 0.7 * value);
}

/** About `wanted` evenly spaced round values from `low` to `high`. */
export function ticks(low, high, wanted) {
  const step = oneTwoFive((high - low) / Math.max(1, wanted));
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1 || 0;
  return Array.from({ length }, (_, i) => (first + i) * step + 0);
}
