// Unpack the series that page/series.py packs, and read them at one stop.

const DIGITS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_";

/** Marks an unpacked series, and reads it at a stop. */
const AT = Symbol("at");

/**
 * @typedef {object} Sparse A matrix at one stop. A cell is row * width + column.
 * @property {number} width
 * @property {number[]} cells The cells that are ever used, in rising order.
 * @property {(slot: number) => number} value The value of `cells[slot]`.
 * @property {(row: number, column: number) => number} get
 * @property {(row: number) => [number, number][]} row Its used columns, each with its value.
 */

/** @param {string} text */
function naturals(text) {
  const found = [];
  let [value, scale] = [0, 1];
  for (const letter of text) {
    const digit = DIGITS.indexOf(letter);
    value += (digit % 32) * scale;
    scale *= 32;
    if (digit < 32) {
      found.push(value);
      [value, scale] = [0, 1];
    }
  }
  return found;
}

/** @param {number} natural */
const signed = (natural) => (natural % 2 ? -(natural + 1) / 2 : natural / 2);

/** @param {string} text */
function runningSums(text) {
  let sum = 0;
  return naturals(text).map((step) => {
    sum += signed(step);
    return sum;
  });
}

/** Turns whole numbers back into decimals. @param {number} places @returns {(whole: number) => number} */
function scaler(places) {
  const scale = 10 ** Math.abs(places);
  return places < 0 ? (whole) => whole * scale : (whole) => whole / scale;
}

/** @template T @param {T[]} values */
const asSeries = (values) =>
  Object.assign(values, { [AT]: (/** @type {number} */ i) => values[i] });

/** @param {{places: number, steps: string}} packed */
function numbers({ places, steps }) {
  const scaled = scaler(places);
  let sum = 0;
  return asSeries(
    naturals(steps).map((step) => {
      if (step === 0) return Number.NaN;
      sum += signed(step - 1);
      return scaled(sum);
    }),
  );
}

/** @param {{wordings: string[][], rows: string}} packed */
function sentences({ wordings, rows }) {
  const figures = wordings.map(() => /** @type {string[]} */ ([]));
  let text = "";
  return asSeries(
    rows.split(";").map((row) => {
      if (!row) return text;
      const [number, ...changed] = row.split("|");
      const own = figures[Number(number)];
      changed.forEach((figure, i) => {
        own[i] = figure || own[i];
      });
      text = wordings[Number(number)].map((words, i) => words + (own[i] ?? "")).join("");
      return text;
    }),
  );
}

/**
 * Keeps one matrix, and plays the changes forwards or backwards to reach a stop.
 * @param {{places: number, width: number} & Record<"cells" | "counts" | "slots" | "added", string>} packed
 */
function changes(packed) {
  const cells = runningSums(packed.cells);
  const slots = runningSums(packed.slots);
  const added = naturals(packed.added).map(signed);
  const slotOf = new Map(cells.map((cell, slot) => [cell, slot]));
  const { width } = packed;
  /** @type {number[][]} */
  const slotsByRow = [];
  cells.forEach((cell, slot) => {
    const row = Math.floor(cell / width);
    slotsByRow[row] ??= [];
    slotsByRow[row].push(slot);
  });
  const scaled = scaler(packed.places);
  const sums = new Float64Array(cells.length);
  let played = 0;
  const ends = naturals(packed.counts).map((count) => {
    played += count;
    return played;
  });
  played = 0;
  /** @type {Sparse} */
  const matrix = {
    width,
    cells,
    value: (slot) => scaled(sums[slot] ?? 0),
    get: (row, column) => matrix.value(slotOf.get(row * width + column) ?? -1),
    row: (row) => (slotsByRow[row] ?? []).map((slot) => [cells[slot] % width, scaled(sums[slot])]),
  };
  return {
    [AT](/** @type {number} */ stop) {
      for (; played < ends[stop]; played++) sums[slots[played]] += added[played];
      for (; played > ends[stop]; played--) sums[slots[played - 1]] -= added[played - 1];
      return matrix;
    },
  };
}

/** @type {Record<string, (packed: any) => unknown>} */
const KINDS = { numbers, sentences, changes };

/** @param {any} tree @param {(branch: any) => any} change @returns {any} */
function mapBranches(tree, change) {
  if (Array.isArray(tree)) return tree.map(change);
  if (tree === null || typeof tree !== "object") return tree;
  const changed = { ...tree };
  for (const key in changed) changed[key] = change(tree[key]);
  return changed;
}

/** Unpack every series in a tree. Numbers and sentences become arrays. @param {any} tree @returns {any} */
export function unpack(tree) {
  return tree?.$ ? KINDS[tree.$](tree) : mapBranches(tree, unpack);
}

/** Replace every series in a tree by its value at a stop. @param {any} tree @param {number} stop @returns {any} */
export function frameAt(tree, stop) {
  return tree?.[AT] ? tree[AT](stop) : mapBranches(tree, (branch) => frameAt(branch, stop));
}
