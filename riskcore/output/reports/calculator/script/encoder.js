// Predictors as numbers, with each gap at its conditional mean. Follows risk/encoder.py and risk/directed.py.

const { NUMBER, GIVEN, QUANTILES } = thresholds;
const encoder = data.encoder;
const ENCODED = range(encoder.owner.length);
const triangle = unpacked(encoder.precision, Float64Array);
const cell = (i, j) => triangle[(i * (i + 1)) / 2 + j];
const precision = ENCODED.map((i) => ENCODED.map((j) => (i > j ? cell(i, j) : cell(j, i))));
const withinRange = (x) => x.map((value, i) => clip(value, encoder.low[i], encoder.high[i]));
const gapsIn = (x) => ENCODED.filter((i) => Number.isNaN(x[i]));

/** From a number, or a level's position, for each predictor. */
function encoded(values) {
  return encoder.level.map((level, i) => {
    const value = values[encoder.owner[i]];
    return level === NUMBER || Number.isNaN(value)
      ? value
      : Number(level === GIVEN ? value > 0 : value === level);
  });
}

const rootAmong = remembering((unknown) => cholesky(part(precision, unknown, unknown)));

/** The standardised row, with conditional means in its gaps. */
function conditioned(x) {
  const unknown = gapsIn(x);
  const z = withinRange(x).map((value, i) => (value - encoder.mean[i]) / encoder.scale[i] || 0);
  solved(
    rootAmong(unknown),
    unknown.map((i) => -dot(precision[i], z)),
  ).forEach((mean, k) => (z[unknown[k]] = mean));
  return z;
}

/** What to add to the gaps' means, so that no estimate turns round the direction of a known input. */
const obeying = remembering((unknown) => {
  const known = ENCODED.filter((i) => encoder.directions[i] && !unknown.includes(i));
  if (!known.length) return () => unknown.map(() => 0);
  const across = part(precision, known, unknown);
  const slopes = across.map((row) => solved(rootAmong(unknown), row).map((value) => -value));
  const spread = inverse(
    known.map((i, a) => known.map((j, b) => precision[i][j] + dot(across[a], slopes[b]))),
  );
  const changes = transposed(slopes).map((own, k) => {
    const direction = encoder.directions[unknown[k]];
    if (!direction) return own.map((slope) => (encoder.followers[unknown[k]] ? 0 : -slope));
    const signs = known.map((i) => direction * encoder.directions[i]);
    return signedSolved(
      spread,
      spread.map((row) => dot(row, own)),
      signs,
    ).map((slope, a) => slope - own[a]);
  });
  return (z) => {
    const pull = known.map((i) => dot(precision[i], z));
    const unexplained = spread.map((row) => dot(row, pull));
    return changes.map((row) => dot(row, unexplained));
  };
});

/** The encoded row that the risk function takes. Without a cohort behind the model, gaps stay gaps. */
function filled(values) {
  const raw = encoded(values);
  const [x, unknown] = [encoder.extrapolates ? raw : withinRange(raw), gapsIn(raw)];
  if (!unknown.length || !encoder.estimates) return x;
  const z = conditioned(raw);
  obeying(unknown)(z).forEach((change, k) => {
    const i = unknown[k];
    x[i] = clip((z[i] + change) * encoder.scale[i] + encoder.mean[i], encoder.low[i], encoder.high[i]);
  });
  return x;
}

/** How many standard deviations each known value lies from what the other known ones imply. */
function surprises(values) {
  const x = encoded(values);
  const [z, unknown] = [conditioned(x), gapsIn(x)];
  const root = rootAmong(unknown);
  return precision.map((row, i) => {
    if (Number.isNaN(x[i])) return 0;
    const certainty = row[i] - norm(halfSolved(root, pick(row, unknown))) ** 2;
    return Math.abs(dot(row, z)) / Math.sqrt(Math.max(certainty, 1e-9));
  });
}

/** For these gaps: each one's variance, and its quantile in each of the draws that the Patient page makes. */
const drawnQuantiles = remembering((unknown) => {
  const noise = Float64Array.from(
    unpacked(data.noise.values, Int16Array),
    (value) => value * data.noise.step,
  );
  const spread = inverse(part(precision, unknown, unknown));
  const draws = range(thresholds.DRAWS).map((draw) => pick(noise.subarray(draw * ENCODED.length), unknown));
  return cholesky(spread).map((row, k) => ({
    variance: spread[k][k],
    quantiles: draws.map((draw) => normalShare(dot(row, draw) / Math.sqrt(spread[k][k]))),
  }));
});

const STEPS = range(QUANTILES).map((step) => (step + 0.5) / QUANTILES);

/** As on the Patient page, the beta distribution is that of a rounded mean and size, shifted back. */
function drawnPositions(mean, size) {
  const [near, total] = [expit(rounded(20 * logit(mean)) / 20), Math.exp(rounded(20 * Math.log(size)) / 20)];
  return betaQuantiles(near * total, (1 - near) * total, STEPS).map((each) => clip(each + mean - near, 0, 1));
}

/** Copies of the filled row `x`, with plausible values in the gaps. None if there is no gap. */
function plausibleRows(values, x) {
  const unknown = gapsIn(encoded(values)).filter((i) => encoder.high[i] > encoder.low[i]);
  if (!unknown.length) return [];
  const rows = range(thresholds.DRAWS).map(() => x.slice());
  drawnQuantiles(unknown).forEach(({ variance, quantiles }, k) => {
    const i = unknown[k];
    const [low, width] = [encoder.low[i], encoder.high[i] - encoder.low[i]];
    const mean = clip((x[i] - low) / width, 1e-4, 1 - 1e-4);
    const size = Math.max((mean * (1 - mean)) / (variance * (encoder.scale[i] / width) ** 2) - 1, 0.05);
    const grid = encoder.level[i] === NUMBER && drawnPositions(mean, size);
    quantiles.forEach((share, draw) => {
      const position = grid
        ? grid[Math.min(Math.floor(share * grid.length), grid.length - 1)]
        : share > 1 - mean;
      rows[draw][i] = low + position * width;
    });
  });
  return rows;
}
