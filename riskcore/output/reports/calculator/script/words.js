// Chooses the Patient page's sentences, and fills their blanks. Follows wording/patient.py and wording/words.py.

const [PRESENT, OTHER] = [say("PRESENT_PLAN"), say("OTHER_PLAN")];
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const per100 = (risk) => clip(rounded(100 * risk), 1, 99);
const in100 = (low, high = low) => say("IN_100", { number: howMany(low, high) });
const framed = ([low, high]) => ({ will: howMany(low, high), will_not: howMany(1 - high, 1 - low) });
const moreOrFewer = (change, number) => say(change > 0 ? "MORE" : "FEWER", { number });
const inputValue = (i, plan) => `${columns[i].label}: ${valueText(i, plan[i])}`;
const labelsOf = (places) => places.map((i) => `“${columns[i].label}”`);
const rootsOf = (places) => [...new Set(places.flatMap((i) => columns[i].roots))];

function listed(texts) {
  const most = thresholds.MOST_LISTED;
  const first = texts.slice(0, Math.min(most, texts.length - 1)).join(", ");
  if (texts.length > most) return say("AND_MORE", { first, number: texts.length - most });
  return texts.length > 1 ? say("AND", { first, last: texts.at(-1) }) : texts.join("");
}

function shown(value) {
  if (Math.abs(value) < 1000) return String(Number(value.toPrecision(4)));
  return value.toLocaleString("en-GB", { maximumFractionDigits: 0, useGrouping: Math.abs(value) >= 1e4 });
}

function valueText(i, value) {
  if (value === null) return say("UNKNOWN_VALUE");
  if (columns[i].kind === "date") return new Date(value * 864e5).toISOString().slice(0, 10);
  return typeof value === "number" ? `${shown(value)} ${columns[i].unit}`.trim() : value;
}

function howMany(low, high) {
  if (per100(low) !== per100(high)) return say("FROM_TO", { low: per100(low), high: per100(high) });
  const risk = (low + high) / 2;
  if (risk < thresholds.SMALLEST_RISK) return say("FEWER_THAN_1");
  return risk >= 1 - thresholds.SMALLEST_RISK ? say("MORE_THAN_99") : String(per100(risk));
}

const entryAge = ({ plan }) => plan[data.entry.column] ?? null;

function outcome(patient, h) {
  const [age, { time, outcome: words }] = [entryAge(patient), data.horizons[h]];
  return age === null || time === null ? words : say("BY_AGE", { event: data.event, age: shown(age + time) });
}

const riskSentence = (patient, h) =>
  capitalised(say("RISK", { ...framed(patient.spans[h]), outcome: outcome(patient, h) }));

function comparison(patient, other, h) {
  const others = say("UNDER_PLAN", { ...framed(other.spans[h]), plan: say("THE_OTHER_PLAN") });
  return say("COMPARISON", { ...framed(patient.spans[h]), outcome: outcome(patient, h), others });
}

/** What to enter, where there is no risk yet. */
function needed({ plan, values, notices }) {
  if (encoder.estimates) return say(plan.some((value) => value !== null) ? "ENTER_MORE" : "ENTER_ANY");
  const behind = rootsOf(data.predictors.filter((_, j) => Number.isNaN(values[j]))).sort((a, b) => a - b);
  const lacking = behind.some((i) => plan[i] === null) ? behind.filter((i) => plan[i] === null) : behind;
  return lacking.length ? say("ENTER_ALL", { inputs: listed(labelsOf(lacking)) }) : notices.join(" ");
}

/** What is wrong, where an age comes before one that every patient of the cohort reached first. */
function agesOutOfOrder(plan) {
  const pair = brokenOrders(plan).find((each) => each.every((i) => columns[i].isAge));
  if (!pair) return null;
  const [first, later] = pair.map((i) => columns[i].label);
  const [first_age, later_age] = pair.map((i) => shown(plan[i]));
  return say("AGES_OUT_OF_ORDER", { first, later, first_age, later_age });
}

function sideOfCutoff(patient, { risk, name: cutoff }, h) {
  const [low, high] = patient.spans[h];
  if (low < risk && risk <= high) return say("EITHER_SIDE", { cutoff });
  const [over, under] = per100(low) === per100(risk) ? ["JUST_OVER", "JUST_UNDER"] : ["OVER", "UNDER"];
  return say(low >= risk ? over : under, { cutoff });
}

/** The agreed action, with the plans that are or may be over the cut-off. Empty if none is. */
function action(patient, other, cutoff, h) {
  const flagged = [patient, other].filter((each) => each && each.spans[h][1] >= cutoff.risk);
  if (!flagged.length) return "";
  const [sure, unsure] = other ? ["ACTION_UNDER", "ACTION_UNDER_IF"] : ["ACTION", "ACTION_IF"];
  const plans = listed(flagged.map((each) => say(each === other ? "THE_OTHER_PLAN" : "THE_PRESENT_PLAN")));
  return say(flagged.every((each) => each.spans[h][0] >= cutoff.risk) ? sure : unsure, { ...cutoff, plans });
}

function certainty(patient, h) {
  const [ends, best] = [interval(patient, h), in100(patient.risks[h])];
  if (!ends) return data.noRange;
  return say(patient.vague[h] ? "INTERVAL_OF_BEST" : "INTERVAL", { best, ends: in100(...ends) });
}

function unknowns({ vague, worth, plan }, h) {
  if (!vague[h]) return "";
  const labels = labelsOf(rootsOf(worth).filter((i) => plan[i] === null)).slice(0, thresholds.MOST_ASKED);
  return `${say("VAGUE")} ${labels.length ? say("WORTH_FINDING", { inputs: listed(labels) }) : ""}`.trim();
}

/** The other plan's risk less the present one's, in the whole numbers that are shown, so that the page adds up. */
function difference(patient, other, h) {
  const change = rounded(100 * other.risks[h]) - rounded(100 * patient.risks[h]);
  const sentence = patient.vague[h] || other.vague[h] ? "ROUGH_DIFFERENCE" : "DIFFERENCE";
  return say(change ? sentence : "SAME", { change: moreOrFewer(change, Math.abs(change)) });
}

function exactDifference(patient, other, h) {
  const [low, high] = differenceInterval(patient, other, h) ?? [0, 0];
  if (low === high) return "";
  const size = (value) => (100 * Math.abs(value)).toFixed(1);
  const said = (value) => moreOrFewer(value, size(value));
  const [near, far] = high < 0 ? [high, low] : [low, high];
  const ends = { low: low * high <= 0 ? said(near) : size(near), high: said(far) };
  return say("EXACT_DIFFERENCE", { change: said(other.risks[h] - patient.risks[h]), ...ends });
}

/** An input under both plans. Where the present plan leaves a number unknown, it is compared with its estimate. */
function change(patient, other, i) {
  const at = encoder.owner.indexOf(data.predictors.indexOf(i));
  const estimated = patient.plan[i] === null && encoder.level[at] === NUMBER;
  const before = estimated ? Number(patient.x[at].toPrecision(thresholds.ESTIMATE_DIGITS)) : patient.plan[i];
  const blanks = { label: columns[i].label, before: valueText(i, before), after: valueText(i, other.plan[i]) };
  return say(estimated ? "CHANGE_OF_ESTIMATE" : "CHANGE", blanks);
}
