// One study's result: in full, and as a row of the table. `calculator` is all that the rest of the page uses.

const quiet = (text) => paragraph("quiet", text);
const planOf = (values) => withChanges(emptyPlan(), values);

/** The patient under the other plan, or why that has no risk. */
function otherPlan({ values, chosen, fault }) {
  const plan = planOf(values);
  const refused = fault ?? agesOutOfOrder(plan);
  if (refused) return { fault: refused };
  const found = assessed(plan);
  return found.hasRisk ? { ...found, chosen } : { fault: needed(found) };
}

/** Her risks at horizon `h`. `theirs` is null while the plans do not differ. */
function outcomeOf(own, theirs, h) {
  const inputs = planOf(own.values);
  const found = assessed(inputs);
  const patient = { ...found, notices: [...found.notices, ...own.lost] };
  const obstacle =
    own.fault ?? agesOutOfOrder(inputs) ?? withoutStart(patient, h) ?? (patient.hasRisk ? null : needed(found));
  const second = theirs && otherPlan(theirs);
  if (second?.notices) second.notices = [...second.notices, ...theirs.lost];
  const isEmpty = !own.values.size && !own.fault;
  return { patient, second, other: second?.fault ? null : second, obstacle, isEmpty, h };
}

function drawCards(patient, other, h) {
  const { cutoff, time } = data.horizons[h];
  const average = averageFrom(lateEntry(patient), [time])?.[0] ?? data.horizons[h].average;
  const side = (each) => (cutoff ? sideOfCutoff(each, cutoff, h) : "");
  const [first, second] = byId("cards").children;
  const name = other ? PRESENT : say("THIS_PATIENT");
  drawCard(first, name, patient.risks[h], likelyRange(patient, h), other ? side(patient) : "");
  if (other) {
    const against = `${difference(patient, other, h)} ${side(other)}`.trim();
    drawCard(second, OTHER, other.risks[h], likelyRange(other, h), against, likelyDifference(patient, other, h));
  } else if (average !== null) drawCard(second, data.averageName, average);
  second.hidden = !other && average === null;
  const agreed = cutoff?.action && action(patient, other, cutoff, h);
  fill("side", !other && paragraph("side", side(patient)), paragraph("action", agreed));
}

function drawCurve(patient, other, h) {
  const { times, horizons, axis, ageAxis } = data.time;
  const start = lateEntry(patient);
  const average = averageFrom(start, times) ?? data.time.average;
  const plans = other
    ? [
        [patient, PRESENT, "own"],
        [other, OTHER, "other"],
      ]
    : [[patient, say("THIS_PATIENT"), "own"]];
  const lines = plans.map(([each, name, kind]) => ({ name, kind, risks: overTime(each.risks, each.x) }));
  if (average) lines.push({ name: data.averageName, kind: "average", risks: average });
  const band = other || !patient.ranges ? null : transposed(patient.ranges).map((ends) => overTime(ends, patient.x));
  const age = entryAge(patient);
  const [clock, title] = age === null ? [times, axis] : [times.map((time) => time + age), ageAxis];
  const first = start === null ? 0 : Math.max(countUpTo(times, start) - 1, 0);
  const drawn = (values) => values.slice(first);
  const shownClock = drawn(clock).map((time) => Math.max(time, start ?? time));
  const shownLines = lines.map((line) => ({ ...line, risks: drawn(line.risks) }));
  fill("curve", ...chart(shownClock, shownLines, band?.map(drawn), title, horizons[h] - first));
  const rows = horizons.map((at, k) => [
    shown(clock[at]),
    ...plans.map(([each]) => in100(each.risks[k])),
    ...(average ? [in100(average[at])] : []),
  ]);
  fill("curve-table", table([[title, ...lines.map(({ name }) => name)], ...rows.filter((_, k) => start === null || times[horizons[k]] > start)]));
}

/** What differs between the plans, and, for paper, every value that was used. */
function drawValues(patient, other) {
  const items = (texts) => texts.map((text) => element("li", {}, text));
  const differing = other ? INPUTS.filter((i) => other.plan[i] !== patient.plan[i]) : [];
  const followed = differing.filter((i) => !other.chosen.has(i));
  const chosen = differing.filter((i) => other.chosen.has(i)).map((i) => change(patient, other, i));
  fill("chosen", quiet(chosen.length && `${OTHER}. ${chosen.join("; ")}.`));
  byId("followed").hidden = !followed.length;
  fill("followed-title", say("FOLLOWED", { number: followed.length }));
  fill("followed-list", ...items(followed.map((i) => change(patient, other, i))));
  const known = range(columns.length).filter((i) => patient.plan[i] !== null);
  fill("values", ...items(known.map((i) => inputValue(i, patient.plan))));
  const number = INPUTS.filter((i) => patient.plan[i] === null).length;
  const estimated = say("ESTIMATED", { number, all: INPUTS.length });
  fill("estimated", quiet(encoder.estimates && number && estimated));
}

/** Returns the sentence that leads it. */
function drawResult({ patient, second, other: any, obstacle, isEmpty, h }) {
  const other = any?.plan.some((value, i) => value !== patient.plan[i]) ? any : null;
  const { average, cutoff } = data.horizons[h];
  const ofCohort = average !== null && isEmpty;
  const opening = ofCohort ? `${say("IN_THE_COHORT", { ...framed(average), outcome: outcome(patient, h) })} ` : "";
  if (ofCohort) drawCard(byId("cards").lastChild, data.averageName, average);
  byId("cards").firstChild.hidden = ofCohort;
  byId("cards").lastChild.hidden = false;
  byId("pictures").hidden = Boolean(obstacle) && !ofCohort;
  byId("figures").hidden = Boolean(obstacle);
  if (obstacle) return opening + obstacle;
  drawCards(patient, other, h);
  const theirs = [second?.fault, ...(other?.notices ?? [])].filter(
    (each) => each && !patient.notices.includes(each),
  );
  const warnings = [...patient.notices, ...theirs.map((each) => `${OTHER}: ${each}`)];
  fill(
    "cautions",
    ...warnings.map((each) => paragraph("flag", each)),
    paragraph("info", cutoff && deciding(patient, cutoff.risk, h).length ? "" : unknowns(patient, h)),
  );
  fill("certainty", quiet(data.aboutRange));
  byId("over-time").hidden = !(data.time?.times.length > 1);
  if (!byId("over-time").hidden) drawCurve(patient, other, h);
  drawValues(patient, other);
  return other ? comparison(patient, other, h) : riskSentence(patient, h);
}

/** For each plan: the figure, its range, the difference and its range, the cut-off, and what to beware of. */
function cells({ patient, second, other, obstacle, h }) {
  if (obstacle) return [["", obstacle], []];
  const { cutoff } = data.horizons[h];
  const lines = (each, change, notices) => [
    in100(each.risks[h]),
    likelyRange(each, h),
    ...change,
    cutoff && `${sideOfCutoff(each, cutoff, h)} ${cutoff.action ? action(each, null, cutoff, h) : ""}`.trim(),
    notices.join(" "),
  ];
  const vague = cutoff && deciding(patient, cutoff.risk, h).length ? "" : unknowns(patient, h);
  const own = lines(patient, ["", ""], [...patient.notices, vague].filter(Boolean));
  if (!other) return [own, ["", second?.fault]];
  const change = [difference(patient, other, h), likelyDifference(patient, other, h)];
  return [own, lines(other, change, other.notices.filter((each) => !patient.notices.includes(each)))];
}

/** The fall in risk in patients per 100, and its two ends. NaN where the model may not choose a plan. */
function gain({ patient, other, obstacle, h }) {
  if (obstacle || !other || !data.horizons[h].inUse) return [NaN, NaN, NaN];
  const change = other.risks[h] - patient.risks[h];
  const [low, high] = differenceRange(patient, other, h) ?? [change, change];
  return [change, high, low].map((each) => -100 * each);
}

const calculator = {
  ...{ columns, planOf, changed, outcomeOf, drawResult, cells, gain, passesCheck },
  ...{ read, valueText, levelText, isOutside, listed, shown },
  inputs: pick(columns, INPUTS).map(({ name, kind, unit, levels }) => ({ name, kind, unit, levels: [...levels] })),
  horizons: data.horizons.map(({ time }) => time),
  readField(i, text) {
    const found = readTyped(columns[i], text);
    const slipped = slip(i, found.value);
    return slipped ? { value: null, fault: slipped } : found;
  },
  plainNumber: (text) => (PATTERNS.doubtful.test(text.trim()) ? null : toNumber(text)),
  isCode: (i, value) =>
    typeof value === "number" &&
    (columns[i].missingNumbers.includes(value) || columns[i].missingRanges.some((ends) => isWithin(value, ends))),
  refusal(i, value) {
    const broken = typeof value === "number" && columns[i].limits.find((ends) => !isWithin(value, ends));
    return broken ? beyond(broken, columns[i], shown(value)).fault : slip(i, value);
  },
  computed: ({ plan }) =>
    data.predictors.filter((i) => !columns[i].asked && plan[i] !== null).map((i) => inputValue(i, plan)),
  brief: ({ patient, other, h }) =>
    capitalised([patient, other].flatMap((each) => (each ? in100(each.risks[h]) : [])).join(" → ")),
  risks(values) {
    const found = fromObject(values);
    return found.risks.map((risk, h) => (withoutStart(found, h) ? NaN : risk));
  },
  notices(values) {
    const found = fromObject(values);
    return [
      ...found.notices,
      ...(found.hasRisk ? cautions(found) : [needed({ ...found, notices: undefinedTerms(found) })]),
    ];
  },
};
