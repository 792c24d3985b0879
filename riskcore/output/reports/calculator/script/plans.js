// Another plan for the same patient: inputs that go together move together. Follows risk/what_if.py.
// Changes are a Map from a column to its new value.

const covariance = remembering(() => inverse(precision));
const bounded = (i, old, value) =>
  clip(value, Math.min(columns[i].low ?? -Infinity, old), Math.max(columns[i].high ?? Infinity, old));
const implied = (i, level) => new Map(lookUp(columns[i].implied, level));
const brokenOrders = (plan) =>
  data.orders.filter(([a, b]) => plan[a] !== null && plan[b] !== null && plan[a] > plan[b]);

function withChanges(plan, ...all) {
  const found = plan.slice();
  for (const changes of all) for (const [i, value] of changes) found[i] = value;
  return found;
}

/** The plan with the changes made and, if `linked`, their followers moved. The age at entry stays. */
function changed(plan, chosen, linked) {
  const changes = new Map([...chosen, ...data.entry.inputs.map((i) => [i, plan[i]])]);
  const made = new Map([...changes].filter(([i, value]) => value !== null && value !== plan[i]));
  if (!linked || !made.size) return withChanges(plan, changes);
  const moved = regressed(plan, made);
  const brought = broughtBy(plan, made, moved);
  const settled = new Map([...brought, ...changes]);
  for (const { points } of data.curves)
    for (const [i, value] of along(points, plan, settled, moved)) moved.set(i, value);
  const following = [...moved].filter(([i]) => plan[i] !== null && !settled.has(i));
  const ordered = inOrder(
    plan,
    settled,
    new Map(following.map(([i, value]) => [i, tidied(i, plan[i], value)])),
  );
  return withChanges(
    plan,
    ordered,
    [...brought].filter(([i]) => plan[i] !== null),
    changes,
  );
}

function tidied(i, old, value) {
  if (Math.abs(value - old) < 1e-9) return old;
  return bounded(i, old, columns[i].whole ? rounded(value) : Number(value.toPrecision(thresholds.FOLLOWER_DIGITS)));
}

/** A number moves by its regression on the changed inputs, if it correlates with one of them. */
function regressed(plan, made) {
  const moved = new Map();
  if (!encoder.estimates) return moved;
  const [before, after] = [plan, withChanges(plan, made)].map((each) => coded(completed(each)));
  const causes = ENCODED.filter(
    (i) => !Number.isNaN(after[encoder.owner[i]]) && before[encoder.owner[i]] !== after[encoder.owner[i]],
  );
  const [from, to, spread] = [filled(before), filled(after), covariance()];
  const step = causes.map((i) => (to[i] - from[i]) / encoder.scale[i]);
  const weights = solved(cholesky(part(spread, causes, causes)), step);
  for (const i of ENCODED.filter((each) => encoder.level[each] === NUMBER)) {
    const column = data.predictors[encoder.owner[i]];
    const near = causes.some(
      (j, k) => step[k] && Math.abs(spread[i][j]) >= thresholds.LINKED * Math.sqrt(spread[i][i] * spread[j][j]),
    );
    const shift = dot(pick(spread[i], causes), weights) * encoder.scale[i];
    if (near && plan[column] !== null) moved.set(column, bounded(column, plan[column], plan[column] + shift));
  }
  return moved;
}

/** The values that the new levels always bring. What held only for an old level is now unknown. */
function broughtBy(plan, made, moved) {
  const found = new Map();
  for (const [i, value] of made) {
    for (const other of implied(i, plan[i]).keys()) {
      const excludes = (implied(other, plan[other]).get(i) ?? value) !== value;
      if (excludes && !moved.has(other) && !found.has(other)) found.set(other, null);
    }
    for (const [other, always] of implied(i, value)) found.set(other, always);
  }
  return found;
}

/** A curve's columns, where the changes reach any of them. */
function along(points, plan, settled, moved) {
  const chosen = withChanges(emptyPlan(), settled);
  if (points.every(({ column }) => chosen[column] === null || chosen[column] === plan[column])) {
    const reached = points.filter(({ column }) => moved.has(column) && chosen[column] === null);
    if (!reached.length) return [];
    const lead = largest(reached, ({ gives }) => ["volume", "dose", "mean"].indexOf(gives));
    chosen[lead.column] = moved.get(lead.column);
  }
  const known = points.filter(({ column }) => plan[column] !== null);
  if (known.every(({ gives }) => gives === "mean")) return [];
  const shares = known.filter(({ typical }) => typical).map(({ column, typical }) => plan[column] / typical);
  const raised = points.some(({ column }) => chosen[column] > thresholds.STEEP_RISE * plan[column]);
  const typical = shares.length && quantile(shares, 0.5) < thresholds.SLIGHT_DOSE && raised ? known : [];
  const shape = withChanges(
    plan,
    typical.map((point) => [point.column, point.typical ?? plan[point.column]]),
  );
  const found = movedCurve(points, shape, chosen, (i, value) => bounded(i, plan[i], value));
  return known.map(({ column }) => [column, found[column]]);
}

/** The moved values, held back so that they break no order that the patient kept. */
function inOrder(before, settled, moved) {
  const [plan, exempt] = [withChanges(before, settled, moved), brokenOrders(before)];
  for (const [follower, leader, towards] of [
    [1, 0, Math.max],
    [0, 1, Math.min],
  ]) {
    for (let round = 0; round < moved.size; round++) {
      const late = brokenOrders(plan).filter((pair) => moved.has(pair[follower]) && !exempt.includes(pair));
      if (!late.length) break;
      for (const pair of late) plan[pair[follower]] = towards(plan[pair[follower]], plan[pair[leader]]);
    }
  }
  return [...moved.keys()].map((i) => [i, plan[i]]);
}
