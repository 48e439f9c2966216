// Write numbers as _text/wording.py does, so that a figure and its sentence show the same digits.

export const NOT_AVAILABLE = "n/a";

/** @param {number} value */
export function decimal(value, places = 2) {
  if (Number.isNaN(value)) return NOT_AVAILABLE;
  const scaled = Math.floor(Math.abs(value) * 10 ** places + 0.5 + 1e-9);
  const digits = (scaled / 10 ** places).toFixed(places);
  const sign = value < 0 && scaled ? "-" : "";
  if (Math.abs(value) < 999) return sign + digits;
  const [whole, fraction] = digits.split(".");
  return sign + whole.replace(/\B(?=(\d{3})+$)/g, ",") + (fraction ? `.${fraction}` : "");
}

/**
 * Write a share as a percentage, which reads 0% or 100% only if it is exactly that.
 * @param {number} share
 */
export function percent(share, places = 0) {
  if (Number.isNaN(share)) return NOT_AVAILABLE;
  const text = decimal(100 * share, places);
  const least = 10 ** -places;
  if (share > 0 && Number(text) === 0) return `<${least.toFixed(places)}%`;
  if (share < 1 && Number(text) === 100) return `>${(100 - least).toFixed(places)}%`;
  return `${text}%`;
}

/**
 * Write a share as a percentage with all its digits.
 * @param {number} share
 */
export const asTyped = (share) => `${Number((100 * share).toFixed(9))}%`;

/**
 * Return the share that a typed percentage stands for, without the division's rounding error.
 * @param {number} percentage
 */
export const asShare = (percentage) => Number((percentage / 100).toPrecision(12));

/**
 * Write a share to go before "of", such as "none", "40%" or "all".
 * @param {number} share
 */
export function portion(share) {
  const text = percent(share);
  return { "0%": "none", "<1%": "under 1%", ">99%": "over 99%", "100%": "all" }[text] ?? text;
}

/**
 * Return the number of decimals at which two shares read differently.
 * @param {number} first
 * @param {number} second
 */
export function placesApart(first, second, places = 0) {
  const finer = [0, 1, 2, 3].map((more) => places + more);
  return finer.find((n) => percent(first, n) !== percent(second, n)) ?? places;
}

/**
 * Join sentences, leaving out the empty ones.
 * @param {(string | false | undefined)[]} parts
 */
export const sentences = (...parts) => parts.filter(Boolean).join(" ");

/**
 * Write a count in full, and a small sum of weights to three significant digits.
 * @param {number} value
 */
export function amount(value) {
  const isFraction = Math.abs(value) < 100 && !Number.isInteger(value);
  return isFraction ? String(Number(value.toPrecision(3))) : decimal(value, 0);
}

/**
 * Write a count or a rounded sum of weights. A negative value -x stands for a sum under x.
 * @param {number} value
 */
export const weightSum = (value, write = amount) =>
  value < 0 ? `<${write(-value)}` : write(value);

/**
 * Write sums of money in one unit, with more digits where two would read alike.
 * @param {number[]} totals
 * @param {number} digits
 */
export function roughly(totals, digits) {
  const power = Math.floor(Math.log10(Math.max(...totals.map(Math.abs)) || 1) + 1e-9);
  const unit = power < 4 ? 0 : Math.min(Math.floor(power / 3), 4);
  let last = power + 1 - digits;
  const steps = () => totals.map((total) => Math.floor(total / 10 ** last + 0.5 + 1e-9));
  const areApart = () => new Set(steps()).size === new Set(totals).size;
  while (last > power - 4 && !(areApart() && (steps()[0] || !totals[0]))) last--;
  const isWhole = last < 0 && !unit && steps().every((step) => step % 10 ** -last === 0);
  const places = isWhole ? 0 : Math.max(3 * unit - last, 0);
  return steps().map((step) =>
    step ? decimal(step * 10 ** (last - 3 * unit), places) + " kMBT"[unit].trim() : "0",
  );
}

/**
 * Write an amount in about four characters, for a small cell.
 * @param {number} value
 */
export function shortAmount(value) {
  if (value >= 1e15 || (value > 0 && value < 0.01)) return value.toExponential(0);
  if (value < 999.5) return amount(value < 1 ? Number(value.toFixed(2)) : value);
  if (value < 9999.5) return value.toFixed(0);
  const thousands = Math.floor(Math.log10(value * 1.0005) / 3);
  const leading = value / 1000 ** thousands;
  return `${leading.toFixed(leading < 9.95 ? 1 : 0)}${" kMBT"[thousands] ?? "P"}`;
}

/** @param {number} value @param {string} noun */
export function counted(value, noun, plural = `${noun}s`) {
  return `${amount(value)} ${value === 1 ? noun : plural}`;
}

/**
 * Write an interval's ends as "83–87%" or "0.83–0.87", with one more digit if it is narrow.
 * @param {number} low
 * @param {number} high
 */
export function writtenRange(low, high, asPercent = true) {
  if (Number.isNaN(low)) return "";
  const places = high - low < 0.02 || (high > 0.995 && high < 1) ? 1 : 0;
  const [from, to] = [low, high].map((end) =>
    asPercent ? decimal(100 * end, places) : decimal(end, places + 2),
  );
  return from === to ? "" : `${from}–${to}${asPercent ? "%" : ""}`;
}

/** @param {number} value @param {Data.Interval["style"]} style */
export function written(value, style, places = 0) {
  if (style === "money") return roughly([value], 3)[0];
  if (style === "weight") return weightSum(value);
  return style === "amount"
    ? amount(value)
    : (style === "percent" ? percent : decimal)(value, places);
}
