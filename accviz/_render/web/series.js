// Decompress a page's data and unpack its series. This undoes what codec.py does.

/** @typedef {{severity: string, headline: string, detail: string, advice?: string, how?: string, underGoal?: string, metric?: string}} Remark */

/**
 * @typedef {object} Series
 * @property {(stop: number, row: number) => unknown} at
 * @property {ArrayLike<unknown>} [all] Every value, for numbers and texts.
 */

/**
 * @typedef {object} Sparse A matrix at one stop. A cell is row * width + column.
 * @property {number} width
 * @property {number[]} cells The cells that are ever used, in ascending order.
 * @property {(slot: number) => number} value The value of `cells[slot]`.
 * @property {(row: number, column: number) => number} get
 * @property {(row: number) => [number, number][]} row Its used columns, each with its value.
 */

/**
 * @typedef {object} Page A page's data, ready to be drawn.
 * @property {Data.CompressedPage} compressed Kept so that saving the page need not wait to compress it.
 * @property {Data.PrecomputedPart} precomputed
 * @property {Data.OnRelease} onRelease
 */

/**
 * Return the data that `codec.compress` was given.
 * @param {string} base64
 */
function decompress(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const stream = new Response(bytes).body?.pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

/**
 * Return a page with both of its parts decompressed.
 * @param {Data.CompressedPage} compressed
 * @param {Page} [previous] Its precomputed part is reused, if that has not changed.
 * @returns {Promise<Page>}
 */
export const decompressPage = async (compressed, previous) => ({
  compressed,
  precomputed:
    previous?.compressed.precomputed === compressed.precomputed
      ? previous.precomputed
      : await decompress(compressed.precomputed),
  onRelease: await decompress(compressed.on_release),
});

/**
 * Return the cumulative sums. A null gives NaN, and adds nothing.
 * @param {(number | null)[]} differences
 */
function runningSums(differences) {
  let sum = 0;
  return differences.map((difference) => {
    sum += difference ?? 0;
    return difference === null ? Number.NaN : sum;
  });
}

/**
 * Return a function that turns a count of units of `10 ** -places` into a number.
 * @param {number} places
 * @returns {(units: number) => number}
 */
function scaler(places) {
  const scale = 10 ** Math.abs(places);
  return places < 0 ? (units) => units * scale : (units) => units / scale;
}

/** @param {Data.PackedNumbers} packed @returns {Series} */
function unpackNumbers({ places, n_stops: nStops, differences }) {
  const all = runningSums(differences).map(scaler(places));
  return { all, at: (stop, row) => all[row * nStops + Math.min(stop, nStops - 1)] };
}

/** @param {Data.PackedTexts} packed @returns {Series} */
function unpackTexts({ kind, texts }) {
  let text = "";
  const all = texts.map((newText) => {
    text = newText ?? text;
    if (kind === "texts") return text;
    const [severity, headline, detail, advice, how, underGoal, metric] = text.split("\n");
    return text ? { severity, headline, detail, advice, how, underGoal, metric } : null;
  });
  return { all, at: (stop) => all[Math.min(stop, all.length - 1)] };
}

/**
 * The series keeps one matrix, and applies or undoes changes to reach a stop.
 * @param {Data.PackedMatrix} packed
 * @returns {Series}
 */
function unpackMatrix(packed) {
  const { width, increments } = packed;
  const cells = runningSums(packed.cell_differences);
  const slots = runningSums(packed.slot_differences);
  const nChangesUpTo = runningSums(packed.n_changes);
  const slotOf = new Map(cells.map((cell, slot) => [cell, slot]));
  /** @type {number[][]} */
  const slotsByRow = [];
  cells.forEach((cell, slot) => {
    const row = Math.floor(cell / width);
    slotsByRow[row] ??= [];
    slotsByRow[row].push(slot);
  });
  const scaled = scaler(packed.places);
  const sums = new Float64Array(cells.length);
  let applied = 0;
  /** @type {Sparse} */
  const matrix = {
    width,
    cells,
    value: (slot) => scaled(sums[slot] ?? 0),
    get: (row, column) => matrix.value(slotOf.get(row * width + column) ?? -1),
    row: (row) => (slotsByRow[row] ?? []).map((slot) => [cells[slot] % width, scaled(sums[slot])]),
  };
  return {
    at(stop) {
      const target = nChangesUpTo[stop];
      for (; applied < target; applied++) sums[slots[applied]] += increments[applied];
      for (; applied > target; applied--) sums[slots[applied - 1]] -= increments[applied - 1];
      return matrix;
    },
  };
}

/**
 * Return the `earlier` series, followed by those of a list, unpacked.
 * @param {(Data.Packed | number | null)[]} list A number repeats the series at that position,
 *   counted from 1.
 * @param {Series[]} earlier
 * @param {Series[]} [defaults] What a null stands for, position by position.
 */
export function unpack(list, earlier, defaults = []) {
  const series = [...earlier];
  for (const packed of list) {
    if (packed === null) series.push(defaults[series.length]);
    else if (typeof packed === "number") series.push(series[packed - 1]);
    else if (packed.kind === "numbers") series.push(unpackNumbers(packed));
    else if (packed.kind === "matrix") series.push(unpackMatrix(packed));
    else if (packed.kind === "names") series.push({ at: () => packed.names });
    else series.push(unpackTexts(packed));
  }
  return series;
}
