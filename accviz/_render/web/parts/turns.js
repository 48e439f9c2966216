// New digits are what a step of the slider costs most, so in mid-drag the lines of a long list
// take turns to get theirs. All are brought up to date as soon as the drag pauses or ends.

// A drag with no step for three frames has paused, and someone may be reading.
const PAUSE_MS = 50;

/**
 * Return a function that writes the lines: all now, or if they may lag, some now and all at a
 * pause.
 * @template Line
 * @param {Line[]} lines
 * @param {number} linesATurn
 * @param {(line: Line) => void} write
 * @param {0 | 1} [parity] Write only on the even steps of a drag, or the odd. Much of a list's
 *   layout costs the same for one new line as for several, so two lists do best to alternate.
 */
export function inTurns(lines, linesATurn, write, parity) {
  const turns = Math.ceil(lines.length / linesATurn);
  let [step, turn, timer] = [0, 0, 0];
  /** @param {boolean} mayLag */
  function writeDue(mayLag) {
    clearTimeout(timer);
    if (!mayLag || turns === 1) {
      step = 0;
      return lines.forEach(write);
    }
    timer = setTimeout(writeDue, PAUSE_MS, false);
    step++;
    if (parity !== undefined && step % 2 !== parity) return;
    turn = (turn + 1) % turns;
    lines.slice(turn * linesATurn, (turn + 1) * linesATurn).forEach(write);
  }
  return writeDue;
}
