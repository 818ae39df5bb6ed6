// Compares and merges texts line by line.

/** @typedef {{start: number, end: number, lines: string[]}} Edit puts lines in place of those from start up to end */

/** Past this many differing lines, all between the first and the last count as changed. */
const mostSteps = 2000;

/**
 * Finds the fewest edits that make b of a, by Myers's algorithm.
 * @param {string[]} a
 * @param {string[]} b
 * @returns {Edit[]}
 */
export function diff(a, b) {
  /** @type {Int32Array[]} for each number of steps d, how far into a the diagonal k gets, at k + d */
  const rounds = [];
  const inserts = (/** @type {number} */ d, /** @type {number} */ k) => k === -d || (k !== d && rounds[d - 1][k + d - 2] < rounds[d - 1][k + d]);
  for (let d = 0; d <= mostSteps; d++) {
    rounds.push(new Int32Array(2 * d + 1));
    for (let k = -d; k <= d; k += 2) {
      let x = d === 0 ? 0 : inserts(d, k) ? rounds[d - 1][k + d] : rounds[d - 1][k + d - 2] + 1;
      while (x < a.length && x - k < b.length && a[x] === b[x - k]) x++;
      rounds[d][k + d] = x;
      if (x < a.length || x - k < b.length) continue;

      /** @type {Edit[]} */
      const edits = [];
      for (; d > 0; d--) {
        const inserted = inserts(d, k);
        k += inserted ? 1 : -1;
        const start = rounds[d - 1][k + d - 1];
        const step = { start, end: inserted ? start : start + 1, lines: inserted ? [b[start - k]] : [] };
        const next = edits[0]?.start === step.end ? edits.shift() : undefined;
        edits.unshift(next ? { start, end: next.end, lines: [...step.lines, ...next.lines] } : step);
      }
      return edits;
    }
  }
  const start = rounds[0][0];
  let same = 0;
  while (start + same < Math.min(a.length, b.length) && a.at(-1 - same) === b.at(-1 - same)) same++;
  return [{ start, end: a.length - same, lines: b.slice(start, b.length - same) }];
}

export const conflictStart = '<<<<<<< yours';

/**
 * Makes both people's changes to base. Where they differ on the same lines, both versions stay, between markers.
 * @param {string} base
 * @param {string} yours
 * @param {string} theirs
 */
export function merge(base, yours, theirs) {
  const lines = base.split('\n');
  const edits = [yours, theirs].flatMap((text, side) => diff(lines, text.split('\n')).map((edit) => ({ ...edit, side })));
  edits.sort((x, y) => x.start - y.start || x.end - y.end);
  const parts = [];
  let [done, conflicts] = [0, 0];
  while (edits.length > 0) {
    const group = edits.splice(0, 1);
    const { start } = group[0];
    let { end } = group[0];
    // Edits that only touch are grouped too: an insertion may belong to the line that the other removed.
    while (edits[0]?.start <= end) {
      end = Math.max(end, edits[0].end);
      group.push(...edits.splice(0, 1));
    }
    const [mine, other] = [0, 1].map((side) => apply(lines, start, end, group.filter((edit) => edit.side === side)));
    const clash = group.some((edit) => edit.side !== group[0].side) && JSON.stringify(mine) !== JSON.stringify(other);
    conflicts += Number(clash);
    parts.push(lines.slice(done, start), clash ? [conflictStart, ...mine, '=======', ...other, '>>>>>>> theirs'] : [mine, other][group[0].side]);
    done = end;
  }
  return { text: [...parts, lines.slice(done)].flat().join('\n'), conflicts };
}

/**
 * Returns the lines from start up to end, as the edits leave them.
 * @param {string[]} lines
 * @param {number} start
 * @param {number} end
 * @param {Edit[]} edits
 */
function apply(lines, start, end, edits) {
  return [...edits.flatMap((edit, i) => [...lines.slice(edits[i - 1]?.end ?? start, edit.start), ...edit.lines]), ...lines.slice(edits.at(-1)?.end ?? start, end)];
}
