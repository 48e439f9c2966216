// Filter a file's example rows as the kernel filters all of them.

/** @import {Store} from "../store.js" */
/** @typedef {{score: number, isRight: boolean, text?: string}} Judged What puts a row in order. */

const [ROWS_A_PAGE, PICTURES_A_PAGE] = [10, 24];
const [PREDICTED_COLUMN, SCORE_COLUMN] = [2, 3];
// A label's cells are: passed, false alarm, missed, found.
const [FALSE_ALARM, MISSED] = [1, 2];

/**
 * Return the index of the smallest value.
 * @param {number[]} values
 */
const argmin = (values) => values.indexOf(Math.min(...values));

/** @param {number} cell */
const isError = (cell) => cell % 4 === FALSE_ALARM || cell % 4 === MISSED;

/**
 * Choose the label whose score stands for a multilabel row, as `telling_labels` does.
 * @param {number[]} scores
 * @param {number[]} cells
 * @param {boolean} showsErrors
 * @param {number} threshold
 */
function tellingLabel(scores, cells, showsErrors, threshold) {
  const distances = scores.map((score) => Math.abs(score - threshold));
  const nearest = argmin(distances);
  const label =
    showsErrors && cells.some(isError)
      ? argmin(distances.map((distance, i) => (isError(cells[i]) ? -distance : 1)))
      : nearest;
  return { label, nearest: scores[nearest] };
}

/**
 * @param {Data.Examples} examples
 * @param {Data.RowFilter} where
 * @param {number} page
 * @param {Store} store
 * @returns {Data.RowsPage}
 */
export function pageOfExamples(examples, where, page, store) {
  const { cell, swap, slice, segment, subgroup } = where;
  const { table, width, predicted_by_cell: predictedByCell, label_scores: labelScores } = examples;
  const cells = store.now(examples.cells);
  const marks = examples.slices.find(({ share }) => share === store.share);
  const [names, named] = [labelScores ? store.now(labelScores[0]) : [], (cell ?? swap)?.[0]];
  /** @param {number} i */
  const cellsOf = (i) => cells.row(i).map(([, value]) => value - 1);
  /** @param {number} i @param {number} label */
  const outcome = (i, label) => (cells.get(i, label) - 1) % 4;

  /** @param {number} i */
  function matches(i) {
    if (slice && marks) return store.now(marks[slice], i);
    if (cell) return cells.get(i, cells.width > 1 ? cell[0] : 0) - 1 === cell[0] * width + cell[1];
    if (swap) return outcome(i, swap[0]) === MISSED && outcome(i, swap[1]) === FALSE_ALARM;
    if (!store.now(examples.is_accepted, i)) return false;
    if (subgroup) return examples.subgroups[subgroup[0]][i] === subgroup[1];
    return examples.segments[String(segment)].includes(i);
  }

  /** @param {number} i @returns {Judged} */
  function judge(i) {
    const isRight = slice === "low_confidence" || Boolean(store.now(examples.is_right, i));
    if (!labelScores) return { score: examples.scores[i], isRight };
    const [all, first] = [store.all(labelScores[1]), i * names.length];
    if (named !== undefined) {
      const score = all[first + named];
      return { score, isRight: !isError(outcome(i, named)), text: String(score) };
    }
    const scores = all.slice(first, first + names.length);
    const choice = tellingLabel(scores, cellsOf(i), slice !== "low_confidence", store.threshold);
    const score = scores[choice.label];
    // With no slider, the table has the right label already.
    const text = store.thresholds.length ? `${score} (${names[choice.label]})` : undefined;
    return { score: choice.nearest, isRight, text };
  }

  /**
   * Return a sort key that puts errors from the surest, and right answers from the least sure.
   * @param {Judged} judged
   */
  function rank({ score, isRight }) {
    const sureness = examples.is_two_sided ? Math.abs(score - store.threshold) || 0 : score;
    return isRight ? sureness : -sureness;
  }
  const matching = [...table.rows.keys()]
    .filter(matches)
    .map((i) => ({ i, ...judge(i) }))
    .sort((a, b) => Number(a.isRight) - Number(b.isRight) || rank(a) - rank(b));

  const size = table.pictures.length ? PICTURES_A_PAGE : ROWS_A_PAGE;
  const start = size * Math.max(Math.min(page, Math.ceil(matching.length / size) - 1), 0);
  const shown = matching.slice(start, start + size);
  const rows = shown.map(({ i, text }) => {
    const [row, predicted] = [[...table.rows[i]], cellsOf(i).map((code) => predictedByCell[code])];
    if (predictedByCell.length) row[PREDICTED_COLUMN] = predicted.filter(Boolean).join(", ");
    if (text) row[SCORE_COLUMN] = text;
    return row;
  });
  const columns = [...table.columns];
  if (labelScores && named !== undefined) columns[SCORE_COLUMN] = `Score of “${names[named]}”`;
  const pictures = table.pictures.length ? shown.map(({ i }) => table.pictures[i]) : [];
  return { ...table, columns, rows, pictures, start, total: matching.length };
}

/**
 * Return one page of a fixed list of examples.
 * @param {Data.RowsPage} list
 * @param {number} page
 * @returns {Data.RowsPage}
 */
export function pageOfList({ rows, pictures, ...list }, page) {
  const size = pictures.length ? PICTURES_A_PAGE : ROWS_A_PAGE;
  const [start, end] = [size * page, size * (page + 1)];
  const shown = { rows: rows.slice(start, end), pictures: pictures.slice(start, end) };
  return { ...list, ...shown, start, total: rows.length };
}
