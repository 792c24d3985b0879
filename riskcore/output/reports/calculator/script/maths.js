// Small numerical tools. A matrix is an array of rows, and a gap is NaN.

const { Z } = thresholds;
const range = (count) => Array.from({ length: count }, (_, i) => i);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const pick = (values, places) => places.map((i) => values[i]);
const part = (matrix, rows, columns) => rows.map((i) => pick(matrix[i], columns));
const rowsOf = (cells, width) =>
  range(cells.length / width).map((i) => cells.subarray(i * width, (i + 1) * width));
const transposed = (matrix) => matrix[0].map((_, j) => matrix.map((row) => row[j]));
const clip = (value, low, high) => Math.min(Math.max(value, low ?? -Infinity), high ?? Infinity);
const expit = (odds) => 1 / (1 + Math.exp(-odds));
const norm = (values) => Math.sqrt(dot(values, values));
const rounded = (value) => (Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value));
const largest = (places, size) => places.reduce((best, i) => (size(i) > size(best) ? i : best));

function logit(risk) {
  const kept = clip(risk, 1e-6, 1 - 1e-6);
  return Math.log(kept / (1 - kept));
}

function dot(a, b, count = a.length) {
  let total = 0;
  for (let i = 0; i < count; i++) total += a[i] * b[i];
  return total;
}

function running(values, combine) {
  const found = [];
  for (const value of values) found.push(found.length ? combine(found.at(-1), value) : value);
  return found;
}

/** How many of the rising `values` are at or below `x`. */
function countUpTo(values, x) {
  let low = 0;
  let high = values.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] <= x) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Straight lines between points, and level beyond them. */
function interpolated(x, xs, ys) {
  const i = countUpTo(xs, x) - 1;
  if (i < 0 || i === xs.length - 1) return ys[Math.max(i, 0)];
  return ((ys[i + 1] - ys[i]) / (xs[i + 1] - xs[i])) * (x - xs[i]) + ys[i];
}

function quantile(values, share) {
  return interpolated(share * (values.length - 1), range(values.length), Float64Array.from(values).sort());
}

/** The lower triangle L of a positive definite matrix L L'. */
function cholesky(matrix) {
  const lower = [];
  for (const [i, cells] of matrix.entries()) {
    const row = new Float64Array(i + 1);
    for (let j = 0; j < i; j++) row[j] = (cells[j] - dot(row, lower[j], j)) / lower[j][j];
    row[i] = Math.sqrt(cells[i] - dot(row, row, i));
    lower.push(row);
  }
  return lower;
}

/** The x of L x = b. */
function halfSolved(lower, b) {
  const x = new Float64Array(b.length);
  for (let i = 0; i < x.length; i++) x[i] = (b[i] - dot(lower[i], x, i)) / lower[i][i];
  return x;
}

/** The x of L L' x = b. */
function solved(lower, b) {
  const x = halfSolved(lower, b);
  for (let i = x.length - 1; i >= 0; i--) {
    x[i] /= lower[i][i];
    for (let j = 0; j < i; j++) x[j] -= lower[i][j] * x[i];
  }
  return Array.from(x);
}

function inverse(matrix) {
  const lower = cholesky(matrix);
  return matrix.map((row, i) =>
    solved(
      lower,
      row.map((_, j) => Number(i === j)),
    ),
  );
}

/** The b that minimises b'Hb / 2 - moment'b with each b[i] * signs[i] >= 0 (Lawson and Hanson 1974). */
function signedSolved(hessian, moment, signs) {
  const all = range(moment.length);
  let [b, free] = [all.map(() => 0), []];
  for (let round = 0; round < 50 * all.length; round++) {
    const pull = all.map((i) => (free.includes(i) ? 0 : signs[i] * (moment[i] - dot(hessian[i], b))));
    const next = largest(all, (i) => pull[i]);
    if (pull[next] < 1e-13) break;
    free.push(next);
    for (;;) {
      const aim = all.map(() => 0);
      solved(cholesky(part(hessian, free, free)), pick(moment, free)).forEach((v, k) => (aim[free[k]] = v));
      const crossing = free.filter((i) => aim[i] * signs[i] < 0);
      if (!crossing.length) {
        b = aim;
        break;
      }
      const reach = (i) => b[i] / (b[i] - aim[i]);
      const first = largest(crossing, (i) => -reach(i));
      b = b.map((value, i) => (i === first ? 0 : value + reach(first) * (aim[i] - value)));
      free = free.filter((i) => i !== first);
    }
  }
  return b;
}

/** The standard normal distribution function, to 1e-7 (Abramowitz and Stegun, 26.2.17). */
function normalShare(z) {
  const t = 1 / (1 + 0.2316419 * Math.abs(z));
  const series = 0.31938153 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429)));
  const tail = (t * series * Math.exp((-z * z) / 2)) / Math.sqrt(2 * Math.PI);
  return z > 0 ? 1 - tail : tail;
}

const ODDS_STEP = 0.04;
const ODDS = range(601).map((i) => ODDS_STEP * (i - 300));
const LOG_RISKS = ODDS.map((odds) => Math.log(expit(odds)));

/** Quantiles of a beta distribution, from its density summed over the log-odds. Its tails are exponential. */
function betaQuantiles(a, b, shares) {
  const peak = a * Math.log(a / (a + b)) + b * Math.log(b / (a + b));
  const densityAt = (i) => Math.exp(a * LOG_RISKS[i] + b * (LOG_RISKS[i] - ODDS[i]) - peak);
  const below = new Float64Array(ODDS.length);
  let density = densityAt(0);
  below[0] = density / a;
  for (let i = 1; i < below.length; i++) {
    const next = densityAt(i);
    below[i] = below[i - 1] + (ODDS_STEP * (density + next)) / 2;
    density = next;
  }
  const whole = below.at(-1) + density / b;
  return shares.map((share) => expit(interpolated(share * whole, below, ODDS)));
}

/** Base 64 as an array of this type. */
function unpacked(text, Type) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return new Type(bytes.buffer);
}

/** The function, remembering its last few results. */
function remembering(work) {
  const results = new Map();
  return (argument) => {
    const key = JSON.stringify(argument);
    if (!results.has(key) && results.size > 3) results.delete(results.keys().next().value);
    if (!results.has(key)) results.set(key, work(argument));
    return results.get(key);
  };
}
