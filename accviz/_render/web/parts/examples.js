// Filter a file's example rows as the kernel filters all of them.

const ROWS_A_PAGE = 10;
const PREDICTED_COLUMN = 2;

/**
 * @param {Data.Examples} examples @param {Data.RowFilter} where @param {number} page
 * @param {import("../store.js").Store} store @returns {Data.RowsPage}
 */
export function pageOfExamples(examples, { cell, slice, segment }, page, store) {
  const { table, scores, width, predicted_by_cell: predictedByCell } = examples;
  const cells = store.now(examples.cells);
  /** @param {number} i */
  const cellsOf = (i) => cells.row(i).map(([, value]) => value - 1);

  /** @param {number} i */
  function matches(i) {
    if (slice) return store.now(examples.slices[slice], i);
    if (cell) return cellsOf(i).includes(cell[0] * width + cell[1]);
    return store.now(examples.is_accepted, i) && examples.segments[String(segment)].includes(i);
  }

  /** @param {number} i */
  function asShown(i) {
    if (!predictedByCell.length) return table.rows[i];
    const names = cellsOf(i).map((own) => predictedByCell[own]);
    return table.rows[i].with(PREDICTED_COLUMN, names.filter(Boolean).join(", "));
  }

  /** @param {number} i */
  const distance = (i) =>
    examples.is_two_sided ? Math.abs(scores[i] - store.threshold) || 0 : scores[i];
  /** @param {number} i */
  const isRight = (i) => (slice === "low_confidence" ? 1 : store.now(examples.is_right, i));
  const found = [...table.rows.keys()]
    .filter(matches)
    .sort((a, b) => isRight(a) - isRight(b) || (isRight(a) ? 1 : -1) * (distance(a) - distance(b)));

  const start =
    ROWS_A_PAGE * Math.max(Math.min(page, Math.ceil(found.length / ROWS_A_PAGE) - 1), 0);
  const rows = found.slice(start, start + ROWS_A_PAGE).map(asShown);
  return { ...table, rows, start, total: found.length };
}
