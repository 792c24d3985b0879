// One organ's dose-volume columns as one falling curve. Follows risk/dose_volume.py.
// A curve's `points` each name their `column`, and `values` is a plan.

const { ROUNDING, FINE_ROUNDING, LEAST_TAIL, MEAN_TOLERANCE } = thresholds;
/** A dose, a volume, and how far rounding may have moved that dose. */
const place = ({ gives, at, scale }, value) =>
  gives === "volume"
    ? [at, value, FINE_ROUNDING]
    : [value * scale, at, (value * scale) % 1 ? FINE_ROUNDING : ROUNDING];
const byDose = (a, b) => a[0] - b[0] || b[1] - a[1];
const meanOf = (points) => points.find((point) => point.gives === "mean");

function placesOf(points, values, taken) {
  const known = points.filter(
    (point) => values[point.column] !== null && point.gives !== "mean" && taken(point),
  );
  return known.map((point) => place(point, values[point.column])).sort(byDose);
}

/** Whether no curve passes through these values. */
function conflicts(points, values) {
  const kinds = [true, false].map((absolute) =>
    placesOf(points, values, (point) => point.absolute === absolute),
  );
  const rises = (places) =>
    places.some((a) => places.some((b) => b[0] > a[0] + Math.max(a[2], b[2]) && b[1] > a[1] + ROUNDING));
  const [places, mean] = [kinds[1], meanOf(points)];
  if (kinds.some(rises)) return true;
  if (!mean || values[mean.column] === null) return false;
  const under = (height) =>
    sum(places.map(([dose], i) => (dose - (i && places[i - 1][0])) * height(i))) / 100;
  const most = places.some(([, volume]) => volume === 0)
    ? under((i) => (i ? places[i - 1][1] : 100))
    : Infinity;
  const value = values[mean.column] * mean.scale;
  return value < under((i) => places[i][1]) - ROUNDING || value > most + ROUNDING;
}

/** Rising doses and falling volumes, from no dose to no volume. Null if no point is known. */
function shapeOf(points, values, absolute) {
  const known = placesOf(points, values, (point) => point.absolute === absolute || point.at === 0);
  if (!known.length) return null;
  const whole = absolute ? Math.max(...known.map(([, volume]) => volume)) : 100;
  const places = [[0, whole], ...known].sort(byDose);
  places.length = places.findIndex(([, volume]) => volume <= 0) + 1 || places.length;
  const [dose, volume] = places.at(-1);
  if (volume > 0) {
    const [before, above] = places.at(-2);
    const slope = Math.max((dose - before) / Math.max(above - volume, 1e-9), (LEAST_TAIL * dose) / whole);
    places.push([dose + Math.min(volume * slope, dose), 0]);
  }
  const [doses, volumes] = transposed(places);
  return { doses, volumes: running(volumes, Math.min) };
}

function areaOf(points, values) {
  const { doses = [], volumes } = shapeOf(points, values, false) ?? {};
  return sum(doses.map((dose, i) => i && ((dose - doses[i - 1]) * (volumes[i] + volumes[i - 1])) / 2)) / 100;
}

/** Pairs of an old dose and the new one that the `chosen` values give it. */
function anchorsOf(points, old, chosen) {
  const anchors = [[0, 0]];
  for (const point of points.filter((each) => chosen[each.column] !== null && each.gives !== "mean")) {
    const [before, [dose, volume]] = [old[point.column], place(point, chosen[point.column])];
    const shape = shapeOf(points, old, point.absolute);
    if (chosen[point.column] === before) anchors.push([dose, dose]);
    else if (point.gives === "dose" && before !== null) anchors.push([before * point.scale, dose]);
    else if (shape) {
      const least = chosen[point.column] < before ? dose + FINE_ROUNDING / 2 : 0;
      anchors.push([Math.max(interpolated(volume, shape.volumes.reverse(), shape.doses.reverse()), least), dose]);
    }
  }
  const [sources, targets] = transposed(anchors.sort((a, b) => a[0] - b[0] || a[1] - b[1]));
  return [sources, running(targets, Math.max)];
}

/** New values for the `old` ones, on a curve that has the `chosen` values. `bounded` keeps one in its range. */
function movedCurve(points, old, chosen, bounded) {
  const [sources, targets] = anchorsOf(points, old, chosen);
  const shapes = [false, true].map((absolute) => shapeOf(points, old, absolute));

  function warped(dose, factor) {
    const through = interpolated(dose, sources, targets) + Math.max(dose - sources.at(-1), 0);
    return clip(
      factor * through,
      targets[countUpTo(sources, dose) - 1],
      targets[sources.findIndex((at) => at >= dose)],
    );
  }
  function valuesAt(factor) {
    const found = chosen.slice();
    for (const { column, gives, at, scale, absolute } of points) {
      let [value, shape] = [old[column], shapes[Number(absolute)]];
      if (value === null) continue;
      if (gives === "dose") value = warped(value * scale, factor) / scale;
      if (gives === "volume")
        value = interpolated(
          at,
          shape.doses.map((dose) => warped(dose, factor)),
          shape.volumes,
        );
      found[column] ??= bounded(column, value);
    }
    return found;
  }

  const [mean, area] = [meanOf(points), areaOf(points, old)];
  const [had, wanted] = mean ? [old[mean.column], chosen[mean.column]] : [null, null];
  const perArea = had && area ? had / area : 1 / (mean?.scale ?? 1);
  let found = valuesAt(1);
  if (wanted === null) {
    if (had !== null && area) found[mean.column] = bounded(mean.column, perArea * areaOf(points, found));
    return found;
  }
  if (!area) return valuesAt(had ? wanted / had : 1);
  let factor = wanted / (perArea * area);
  for (let round = 0, low = 0, high = 50 * Math.max(factor, 1); round < 40; round++) {
    found = valuesAt(factor);
    const missed = perArea * areaOf(points, found) - wanted;
    if (Math.abs(missed) <= MEAN_TOLERANCE * wanted) break;
    if (missed > 0) high = factor;
    else low = factor;
    factor = Math.min((low + high) / 2, 2 * factor);
  }
  return found;
}
