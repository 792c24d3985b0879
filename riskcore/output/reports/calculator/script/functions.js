// The kinds of risk function, as in risk/. Each takes one filled row, and gives:
//   separate: the risk at each horizon.
//   deviations: at each horizon, independent errors of the log-odds. Null if the model has none.
//   curve: the risk at each of the page's times. Only a Cox equation has one of its own.

const risksOf = (riskFunction, x) => running(riskFunction.separate(x), Math.max);
const riskFunction = (own) => ({ equation, ensemble, lkb, recalibrated })[own.kind](own);

const COMPARE = {
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  "=": (a, b) => a === b,
  "!=": (a, b) => a !== b,
};

/** Adds the terms that one way of taking a number makes of it. NaN is for none, as for the logarithm of 0. */
function addBasis(way, value, terms) {
  let u = (clip(value, way.low, way.high) + way.shift) / way.divide;
  if (way.transform !== "none") u = Math[way.transform](u);
  if (way.power !== 1 && Number.isFinite(u)) u **= way.power;
  u = Number.isFinite(u) ? u - way.centre : NaN;
  if (way.band.length && !Number.isNaN(value))
    u = Number(way.band.every(([sign, at]) => COMPARE[sign](value, at)));
  terms.push(u);
  for (const weights of way.cubes) {
    let curve = 0;
    for (let k = 0; k < weights.length; k++) {
      const past = Math.max(u - way.knots[k], 0);
      curve += weights[k] * past * past * past;
    }
    terms.push(curve);
  }
  return terms;
}

function equation({ scales, factors, causes, steps, at, horizons, misfit, entry }) {
  /** The intercept's 1, and then each term. This runs for every draw at every key, hence the bare loops. */
  function terms(x) {
    const [bases, starts, found] = [[], [], [1]];
    for (let i = 0; i < x.length; i++) {
      starts.push(bases.length);
      if (scales[i]) for (const way of scales[i]) addBasis(way, x[i], bases);
      else bases.push(x[i]);
    }
    for (const term of factors) {
      let product = 1;
      for (const factor of term) product *= bases[starts[factor[0]] + factor[1]];
      found.push(product);
    }
    return found;
  }
  const linear = (own) => causes.map((cause) => dot(cause.coefficients, own));

  /** What a running total over the steps has gained since the patient entered. */
  function accrued(total, x) {
    const before = x[entry.column] > 0 ? interpolated(x[entry.column], entry.grid, total) : 0;
    return total.map((value) => Math.max(value - before, 0));
  }
  const totals = entry && steps.map((own) => running(own, (a, b) => a + b));
  const stepsOf = (x) =>
    entry ? totals.map((total) => accrued(total, x).map((value, i, all) => value - (all[i - 1] ?? 0))) : steps;

  function baselineError(k, h, x) {
    if (!entry) return causes[k].baselineError[h];
    const [hazard, variance] = [totals[k], entry.variances[k]].map((own) => accrued(own, x)[at[horizons[h]]]);
    return Math.sqrt(variance) / Math.max(hazard, 1e-300);
  }

  /** The Aalen-Johansen combination of the cause-specific hazards. */
  function incidence(predictors, x) {
    const steps = stepsOf(x);
    const [own, other = 0] = predictors.map((value) => Math.exp(clip(value, -200, 200)));
    const found = new Float64Array(steps[0].length);
    for (let i = 0, well = 1, risk = 0; i < found.length; i++) {
      const hazard = own * steps[0][i];
      const total = hazard + (steps[1] ? other * steps[1][i] : 0);
      const leaving = -well * Math.expm1(-total);
      found[i] = risk += (leaving * hazard) / Math.max(total, 1e-300);
      well -= leaving;
    }
    return pick(found, at);
  }
  const risks = (predictors, x) => (steps ? pick(incidence(predictors, x), horizons) : predictors.map(expit));

  const roots = misfit && causes.map(({ root }) => rowsOf(unpacked(root, Float32Array), factors.length + 1));

  /** By the delta method. */
  function deviations(x) {
    if (!misfit) return null;
    const [own, odds] = [terms(x), (predictors) => risks(predictors, x).map(logit)];
    const byCause = causes.map((cause, k) => {
      const nudged = (by) => odds(linear(own).map((value, j) => (j === k ? value + by : value)));
      const [errors, up, down] = [roots[k].map((row) => dot(row, own)), nudged(1e-4), nudged(-1e-4)];
      return rowsOf(unpacked(cause.centre, Float32Array), errors.length).map((centre, h) => {
        const found = [...errors.map((error, i) => error - centre[i]), baselineError(k, h, x)];
        const held = cause.widest ? Math.max(norm(found) / cause.widest, 1) : 1;
        return found.map((error) => (error / held) * (steps ? (up[h] - down[h]) / 2e-4 : 1));
      });
    });
    return odds(linear(own)).map((value, h) => [
      ...byCause.flatMap((each) => each[h]),
      dot(misfit[h], [1, value]),
    ]);
  }
  return {
    separate: (x) => risks(linear(terms(x)), x),
    curve: steps && ((x) => incidence(linear(terms(x)), x)),
    deviations,
  };
}

const LEAF = 65535;

/** Each tree's nodes stand in preorder. XGBoost adds in single precision, and so does this. */
function trees({ columns, values, start, logistic }) {
  const [column, value] = [unpacked(columns, Uint16Array), unpacked(values, Float32Array)];
  const end = new Uint32Array(column.length);
  for (let i = end.length - 1; i >= 0; i--) end[i] = column[i] === LEAF ? i + 1 : end[end[i + 1]];
  return (row) => {
    let total = start;
    for (let root = 0; root < end.length; root = end[root]) {
      let i = root;
      while (column[i] !== LEAF) i = row[column[i]] < value[i] ? i + 1 : end[i + 1];
      total = Math.fround(total + value[i]);
    }
    return logistic ? Math.fround(expit(total)) : clip(total, 0, 1);
  };
}

function ensemble({ linearTerms, treeColumns, fits, companion, entry, horizons }) {
  const members = fits.map((each) => each.trees.map(trees));

  function separate(x) {
    const kept = withinRange(x);
    const terms = [1, ...linearTerms.map((term) => term.reduce((product, i) => product * kept[i], 1))];
    const row = Float32Array.from(
      treeColumns.map((i) => (encoder.level[i] === NUMBER ? kept[i] : rounded(kept[i]))),
    );
    return fits.map(({ coefficients, shares, calibration }, h) => {
      if (horizons && x[entry] >= horizons[h]) return 0;
      const risks = [expit(dot(coefficients, terms)), ...members[h].map((member) => member(row))];
      return expit(dot(calibration, [1, logit(dot(shares, risks))]));
    });
  }
  const other = companion && equation(companion);

  /** The companion equation's errors, and the two models' disagreement as one more. */
  function deviations(x) {
    if (!other) return null;
    const [own, theirs] = [{ separate }, other].map((each) => risksOf(each, x).map(logit));
    return other.deviations(x).map((errors, h) => [...errors, own[h] - theirs[h]]);
  }
  return { separate, deviations };
}

function lkb({ m, td50, errors, farthest }) {
  const probit = ([dose]) => (dose / td50 - 1) / m;

  function deviations(x) {
    if (!errors.length) return null;
    const z = clip(probit(x), -farthest, farthest);
    const steepness = Math.exp((-z * z) / 2) / Math.sqrt(2 * Math.PI) / (normalShare(z) * normalShare(-z));
    return [errors.map((error) => dot(error, [1, x[0]]) * steepness)];
  }
  return { separate: (x) => [normalShare(probit(x))], deviations };
}

/** Estimates from bootstrap samples, as errors whose squares add up to their variance. */
function spreadOf(estimates) {
  const mean = sum(estimates) / estimates.length;
  return estimates.map((estimate) => (estimate - mean) / Math.sqrt(estimates.length - 1));
}

function recalibrated({ base, at, lines, resampled }) {
  const original = riskFunction(base);
  const odds = (x) => pick(original.separate(x), at).map(logit);

  function deviations(x) {
    const inherited = original.deviations(x);
    if (!inherited) return null;
    return odds(x).map((value, h) => [
      ...inherited[at[h]].map((error) => error * lines[h][1]),
      ...spreadOf(resampled.map((sample) => dot(sample[h], [1, value]))),
    ]);
  }
  const moved = (risk, h) => (risk === 0 ? 0 : expit(dot(lines[h], [1, logit(risk)])));
  return { separate: (x) => pick(original.separate(x), at).map(moved), deviations };
}
