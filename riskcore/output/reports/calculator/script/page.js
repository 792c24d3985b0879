// The result, redrawn at every key, and the start of the page.

const quiet = (text) => paragraph("quiet", text);

/** The patient under the other plan, or why that has no risk. Null while the plans do not differ. */
function otherPlan(inputs) {
  const { values, faults } = entered("other");
  const plan = changed(inputs, values, byId("linked").checked);
  for (const [i, { hint, control }] of fields.other) {
    hint.textContent = `${PRESENT}: ${valueText(i, inputs[i])}`;
    control.placeholder = say(plan[i] === inputs[i] ? "NO_CHANGE" : "FOLLOWS", { value: valueText(i, plan[i]) });
  }
  const fault = faults[0] ?? agesOutOfOrder(plan);
  if (fault) return { fault };
  if (plan.every((value, i) => value === inputs[i])) return null;
  const found = assessed(plan);
  return found.hasRisk ? { ...found, chosen: values } : { fault: needed(found) };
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

function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text; // a screen reader speaks at every change
}

function redraw() {
  const h = Number(byId("horizon")?.value ?? 0);
  const { values, faults } = entered("own");
  const inputs = withChanges(emptyPlan(), values);
  const [patient, second] = [assessed(inputs), otherPlan(inputs)];
  const other = second?.fault ? null : second;
  const obstacle = faults[0] ?? agesOutOfOrder(inputs) ?? withoutStart(patient, h) ?? (patient.hasRisk ? null : needed(patient));
  for (const each of document.querySelectorAll("[data-horizon]"))
    each.hidden = Number(each.dataset.horizon) !== h;
  countSections(inputs);
  const derived = data.predictors.filter((i) => !columns[i].asked && patient.plan[i] !== null);
  const computed = derived.map((i) => inputValue(i, patient.plan)).join("; ");
  setText("computed", computed && say("COMPUTED", { values: computed }));
  const { average, cutoff } = data.horizons[h];
  const ofCohort = average !== null && !values.size && !faults.length;
  const opening = ofCohort ? `${say("IN_THE_COHORT", { ...framed(average), outcome: outcome(patient, h) })} ` : "";
  if (ofCohort) drawCard(byId("cards").lastChild, data.averageName, average);
  byId("cards").firstChild.hidden = ofCohort;
  byId("cards").lastChild.hidden = false;
  byId("pictures").hidden = Boolean(obstacle) && !ofCohort;
  setText("answer", obstacle ? opening + obstacle : other ? comparison(patient, other, h) : riskSentence(patient, h));
  byId("figures").hidden = Boolean(obstacle);
  byId("print").disabled = Boolean(obstacle);
  const brief = () =>
    [patient, other]
      .filter(Boolean)
      .map((each) => in100(each.risks[h]))
      .join(" → ");
  setText("brief", obstacle ? say("NO_RISK_YET") : capitalised(brief()));
  if (obstacle) return;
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
  if (byId("curve")) drawCurve(patient, other, h);
  drawValues(patient, other);
}

/** A risk that could not be redrawn would be that of other values, so none stays on show. */
function update() {
  try {
    redraw();
  } catch (error) {
    setText("answer", say("FAILED"));
    setText("brief", say("NO_RISK"));
    byId("figures").hidden = byId("pictures").hidden = true;
    throw error;
  }
}

function nextPatient() {
  drawForm();
  byId("form").reset();
  search();
  update();
  byId("form").querySelector(".field input, .field select").focus();
}

function start() {
  byId("status").textContent = say("FAILED_CHECK");
  if (!passesCheck()) return;
  drawForm();
  for (const due of document.querySelectorAll("[data-review]")) {
    if (new Date(`${due.dataset.review}T23:59:59`) < new Date()) due.textContent = due.dataset.late;
  }
  const form = byId("form");
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", update);
  // Half a date fires no input event.
  form.addEventListener("keyup", (event) => event.target.type === "date" && update());
  byId("horizon")?.addEventListener("input", update);
  byId("search").addEventListener("input", search);
  byId("add").addEventListener("click", addChange);
  byId("plans").addEventListener("click", (event) => event.target.matches("button") && update());
  byId("next").addEventListener("click", nextPatient);
  byId("print").addEventListener("click", () => print());
  addEventListener("beforeprint", () => (byId("followed").open = true));
  update();
  byId("status").hidden = true;
  byId("calculator").hidden = false;
  isChecked = true;
}

let isChecked = false;

function forScripts(values) {
  if (!isChecked) throw new Error(say("FAILED_CHECK"));
  return fromObject(values);
}

window.riskcore = {
  inputs: pick(columns, INPUTS).map(({ name, kind, unit, levels }) => ({
    name,
    kind,
    unit,
    levels: [...levels],
  })),
  horizons: data.horizons.map(({ time }) => time),
  risks(values) {
    const found = forScripts(values);
    return found.risks.map((risk, h) => (withoutStart(found, h) ? NaN : risk));
  },
  notices(values) {
    const found = forScripts(values);
    return [
      ...found.notices,
      ...(found.hasRisk ? cautions(found) : [needed({ ...found, notices: undefinedTerms(found) })]),
    ];
  },
};
start();
