// The result, redrawn at every key, and the start of the page.

/** The study whose result is shown in full. A set begins with none. */
let opened = isSet ? null : 0;
const horizonOf = (k) => Number(document.querySelector(`#result [data-study="${k}"] select`)?.value ?? 0);

/** The other plan's answers, with what an empty field of it stands for. */
function otherAnswers(present, changes) {
  const plan = changedAnswers(present, changes, byId("linked").checked);
  for (const [question, { hint, control }] of fields.other) {
    const text = (answers) => studies[question.lead].valueText(question.place, answers.get(question) ?? null);
    const stays = plan.get(question) === present.get(question);
    hint.textContent = `${say("PRESENT_PLAN")}: ${text(present)}`;
    control.placeholder = say(stays ? "NO_CHANGE" : "FOLLOWS", { value: text(plan) });
  }
  return plan;
}

function redraw() {
  const [own, other] = [entered("own"), entered("other")];
  const plan = otherAnswers(own.values, other.values);
  const differs = other.faults.size || questions.some((each) => plan.get(each) !== own.values.get(each));
  const given = (k, { values, faults }) => ({
    values: ownValues(k, values),
    fault: faultFor(k, { values, faults }),
    lost: lostBy(k, values),
  });
  const outcomeAt = (k, h) => {
    const theirs = differs && { ...given(k, { ...other, values: plan }), chosen: ownValues(k, other.values) };
    return studies[k].outcomeOf(given(k, own), theirs || null, h);
  };
  // The table keeps to the horizons of the set, whichever is looked at below it.
  const outcomes = studies.map((_, k) => outcomeAt(k, isSet ? whole.studies[k].opensAt : horizonOf(k)));
  for (const each of document.querySelectorAll("[data-study]")) {
    const { study, horizon } = each.dataset;
    const [k, isShown] = [Number(study), Number(study) === opened];
    const h = isShown ? horizonOf(k) : outcomes[k].h;
    const hides = horizon === undefined ? !isShown : Number(horizon) !== h;
    if (each.hidden !== hides) each.hidden = hides;
  }
  countSections(own.values);
  const computed = [...new Set(outcomes.flatMap(({ patient }, k) => studies[k].computed(patient)))].join("; ");
  setText(byId("computed"), computed && say("COMPUTED", { values: computed }));
  const number = outcomes.filter(({ obstacle }) => !obstacle).length;
  const overview = say("OUTCOMES_GIVEN", { number, all: studies.length });
  byId("print").disabled = !number;
  setText(byId("brief"), !number ? say("NO_RISK_YET") : isSet ? overview : studies[0].brief(outcomes[0]));
  byId("opened").hidden = opened === null;
  if (opened !== null)
    setText(byId("answer"), studies[opened].drawResult(isSet ? outcomeAt(opened, horizonOf(opened)) : outcomes[0]));
  if (!isSet) return;
  byId("several").hidden = false;
  setText(byId("overview"), `${overview} ${say("EACH_APART")}`);
  drawOutcomes(outcomes);
  const known = [...own.values].map(([each, value]) => [each, value, plan.get(each) ?? null]);
  const added = [...plan].filter(([each]) => !own.values.has(each)).map(([each, value]) => [each, null, value]);
  lastValues = [...known, ...added];
}

/** For a set's paper: each question with its answer under both plans. */
let lastValues = [];

function beforePrint() {
  byId("followed").open = true;
  if (!isSet) return;
  const lines = lastValues.map(([{ lead, place, label }, ...values]) => {
    const texts = new Set(values.map((value) => studies[lead].valueText(place, value)));
    return element("li", {}, `${label}: ${[...texts].join(" → ")}`);
  });
  fill("all-values", ...lines);
}

function open(k) {
  opened = k === opened ? null : k;
  for (const [i, button] of byId("outcomes").querySelectorAll("button").entries())
    button.setAttribute("aria-expanded", i === opened);
  update();
  if (opened !== null) byId("opened").scrollIntoView({ block: "nearest" });
}

/** A risk that could not be redrawn would be that of other values, so none stays on show. */
function update() {
  try {
    redraw();
  } catch (error) {
    setText(byId("answer"), say("FAILED"));
    setText(byId("brief"), say("NO_RISK"));
    byId("opened").hidden = false;
    if (isSet) byId("several").hidden = true;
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
  if (!studies.every((each) => each.passesCheck())) return;
  drawForm();
  for (const due of document.querySelectorAll("[data-review]")) {
    if (new Date(`${due.dataset.review}T23:59:59`) > new Date()) continue;
    due.hidden = false;
    due.textContent = due.dataset.late ?? due.textContent;
  }
  const form = byId("form");
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", update);
  // Half a date fires no input event.
  form.addEventListener("keyup", (event) => event.target.type === "date" && update());
  byId("result").addEventListener("input", update);
  for (const [k, button] of document.querySelectorAll("#outcomes button").entries())
    button.addEventListener("click", () => open(k));
  byId("search").addEventListener("input", search);
  byId("add").addEventListener("click", addChange);
  byId("plans").addEventListener("click", (event) => event.target.matches("button") && update());
  byId("next").addEventListener("click", nextPatient);
  byId("print").addEventListener("click", () => print());
  addEventListener("beforeprint", beforePrint);
  update();
  byId("status").hidden = true;
  byId("calculator").hidden = false;
  isChecked = true;
}

let isChecked = false;

const forScripts =
  (job) =>
  (values, position = 0, rows = null) => {
    const k = rows ? 0 : position; // `rows.map(riskcore.risks)` gives each row's number too
    if (!isChecked) throw new Error(say("FAILED_CHECK"));
    if (!Number.isInteger(k) || !studies[k]) throw new RangeError(say("NO_SUCH_STUDY", { last: studies.length - 1 }));
    return studies[k][job](forStudy(k, values));
  };

window.riskcore = {
  studies: studies.map(({ inputs, horizons }, k) => ({ name: whole.studies[k].name, inputs, horizons })),
  inputs: studies[0].inputs,
  horizons: studies[0].horizons,
  risks: forScripts("risks"),
  notices: forScripts("notices"),
};
start();
