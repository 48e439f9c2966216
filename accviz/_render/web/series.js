// Unpack the series that codec.py packs.

import { amount } from "./format.js";

const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const DIGITS = LETTERS.concat("0123456789!#$%&'()*+-/:;=>?@[]^_\u0060|}~");
const BASE = DIGITS.length / 2;
const [MISSING, LONG_RUN] = [0, 9];

/** @typedef {{severity: string, headline: string, detail: string, advice?: string, how?: string, underGoal?: string}} Remark */
/** @typedef {{at: (stop: number, row: number) => unknown, all?: ArrayLike<unknown>}} Series */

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
    value += (digit % BASE) * scale;
    scale *= BASE;
    if (digit < BASE) {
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

/** @param {[number, number, string]} packed @returns {Series} */
function numbers([places, stops, codes]) {
  const [scaled, read] = [scaler(places), naturals(codes)];
  /** @type {number[]} */
  const all = [];
  let [sum, last] = [0, Number.NaN];
  for (let i = 0; i < read.length; i++) {
    const code = read[i];
    if (code > LONG_RUN) sum += signed(code - LONG_RUN - 1);
    const isRun = code > MISSING && code <= LONG_RUN;
    if (!isRun) last = code === MISSING ? Number.NaN : scaled(sum);
    const count = code === LONG_RUN ? read[++i] : code;
    for (let times = isRun ? count : 1; times; times--) all.push(last);
  }
  return { all, at: (stop, row) => all[row * stops + Math.min(stop, stops - 1)] };
}

/** @param {string} old @param {string} change Nothing, a step in letters, or the new figure. */
function changedFigure(old, change) {
  if (!/^[A-Za-z]/.test(change)) return change || old;
  const natural = [...change].reduce(
    (sum, letter) => LETTERS.length * sum + LETTERS.indexOf(letter),
    0,
  );
  return amount(Number(old.replaceAll(",", "")) + signed(natural));
}

/** @param {Data.PackedTexts} packed @returns {Series} */
function texts({ kind, wordings, changes }) {
  const figures = wordings.map(() => /** @type {string[]} */ ([]));
  let [text, wording] = ["", 0];
  const all = changes.split(";").map((change) => {
    if (change) {
      const [number, ...changed] = change.split("|");
      if (number) wording = Number(number);
      const own = figures[wording];
      for (const [i, figure] of changed.entries()) own[i] = changedFigure(own[i], figure);
      text = wordings[wording].map((words, i) => words + (own[i] ?? "")).join("");
    }
    if (kind === "texts") return text;
    const [severity, headline, detail, advice, how, underGoal] = text.split("\n");
    return text ? { severity, headline, detail, advice, how, underGoal } : null;
  });
  return { all, at: (stop) => all[Math.min(stop, all.length - 1)] };
}

/** Keeps one matrix, and plays the changes forwards or backwards to reach a stop. @param {Data.PackedMatrix} packed @returns {Series} */
function matrices(packed) {
  const cells = runningSums(packed.cells);
  const slots = runningSums(packed.slots);
  const added = naturals(packed.added).map(signed);
  for (const [i, step] of added.entries()) added[i] = step || -added[i - 1];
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
  const ends = naturals(packed.n_changes).map((count) => {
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
    at(stop) {
      for (; played < ends[stop]; played++) sums[slots[played]] += added[played];
      for (; played > ends[stop]; played--) sums[slots[played - 1]] -= added[played - 1];
      return matrix;
    },
  };
}

/**
 * Unpack a list of series after those that come `before` it.
 * @param {(Data.Packed | number | null)[]} list A number repeats the series in that place, from 1.
 * @param {Series[]} before @param {Series[]} [usual] What a null stands for, place by place.
 */
export function unpack(list, before, usual = []) {
  const found = [...before];
  for (const packed of list) {
    if (packed === null) found.push(usual[found.length]);
    else if (typeof packed === "number") found.push(found[packed - 1]);
    else if (Array.isArray(packed)) found.push(numbers(packed));
    else if (packed.kind === "matrix") found.push(matrices(packed));
    else if (packed.kind === "names") found.push({ at: () => packed.names });
    else found.push(texts(packed));
  }
  return found;
}
