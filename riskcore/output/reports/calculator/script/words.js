// Numbers become the sentences of the Patient page. Follows wording/patient.py and wording/words.py.

const [PRESENT, OTHER] = ["Present plan", "Other plan"];
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const per100 = (risk) => clip(rounded(100 * risk), 1, 99);
const in100 = (low, high = low) => `${howMany(low, high)} in 100`;
const labelsOf = (places) => places.map((i) => `“${columns[i].label}”`);
const rootsOf = (places) => [...new Set(places.flatMap((i) => columns[i].roots))];

function listed(texts, most = 6) {
  if (texts.length > most) return `${texts.slice(0, most).join(", ")} and ${texts.length - most} more`;
  return texts.length > 1 ? `${texts.slice(0, -1).join(", ")} and ${texts.at(-1)}` : texts.join("");
}

function shown(value) {
  if (Math.abs(value) < 1000) return String(Number(value.toPrecision(4)));
  return value.toLocaleString("en-GB", { maximumFractionDigits: 0, useGrouping: Math.abs(value) >= 1e4 });
}

function valueText(i, value) {
  if (value === null) return "unknown";
  if (columns[i].kind === "date") return new Date(value * 864e5).toISOString().slice(0, 10);
  return typeof value === "number" ? `${shown(value)} ${columns[i].unit}`.trim() : value;
}

function howMany(low, high) {
  if (per100(low) !== per100(high)) return `${per100(low)} to ${per100(high)}`;
  const risk = (low + high) / 2;
  return risk < 0.005 ? "fewer than 1" : risk >= 0.995 ? "more than 99" : String(per100(risk));
}

const entryAge = ({ plan }) => plan[data.entry.column] ?? null;

function outcome(patient, h) {
  const [age, { time, outcome: words }] = [entryAge(patient), data.horizons[h]];
  return age === null || time === null ? words : `${data.event} by age ${shown(age + time)}`;
}

function riskSentence(patient, h) {
  const [low, high] = patient.spans[h];
  const said = `${capitalised(in100(low, high))} patients like this one will have ${outcome(patient, h)}`;
  return `${said}, and ${howMany(1 - high, 1 - low)} will not.`;
}

function comparison(patient, other, h) {
  const [own, theirs] = [patient, other].map((each) => howMany(...each.spans[h]));
  const said = `Of 100 patients like this one, ${own} will have ${outcome(patient, h)} under the present plan`;
  return `${said}, against ${theirs} under the other plan.`;
}

/** What to enter, where there is no risk yet. */
function needed({ plan, values, notices }) {
  if (encoder.estimates) {
    const counted =
      "What you have entered does not count yet: what is computed from it needs other inputs too.";
    return plan.some((value) => value !== null)
      ? counted
      : "Enter what you know about the patient to see the risk. Anything can be left unknown.";
  }
  const behind = rootsOf(data.predictors.filter((_, j) => Number.isNaN(values[j]))).sort((a, b) => a - b);
  const lacking = behind.some((i) => plan[i] === null) ? behind.filter((i) => plan[i] === null) : behind;
  return lacking.length
    ? `Enter ${listed(labelsOf(lacking))} to see the risk. This equation needs every input.`
    : notices.join(" ");
}

/** What is wrong, where an age comes before one that every patient of the cohort reached first. */
function agesOutOfOrder(plan) {
  const pair = brokenOrders(plan).find((each) => each.every((i) => columns[i].isAge));
  const [first, later] = (pair ?? []).map((i) => `“${columns[i].label}” (${shown(plan[i])})`);
  return pair && `${later} is below ${first}. Correct one of them.`;
}

function sideOfCutoff(patient, { risk, name }, h) {
  const [low, high] = patient.spans[h];
  if (low < risk && risk <= high) return `Could be on either side of ${name}.`;
  return capitalised(
    `${per100(low) === per100(risk) ? "just " : ""}${low >= risk ? "over" : "under"} ${name}.`,
  );
}

function certainty(patient, h) {
  const [ends, another] = [interval(patient, h), "A model built on another sample of patients would likely"];
  if (!ends) return data.noRange;
  if (!patient.vague[h]) return `${another} say ${in100(...ends)}.`;
  return `The best single estimate is ${in100(patient.risks[h])}. ${another} put that estimate at ${in100(...ends)}.`;
}

function unknowns({ vague, worth, plan }, h) {
  if (!vague[h]) return "";
  const labels = labelsOf(rootsOf(worth).filter((i) => plan[i] === null)).slice(0, 5);
  const advice = labels.length ? ` Most worth finding out: ${listed(labels)}.` : "";
  return `The unknown inputs could move this risk a lot, so a span is shown.${advice}`;
}

/** Of the whole numbers that are shown, so that the page adds up. */
function difference(patient, other, h) {
  const change = rounded(100 * other.risks[h]) - rounded(100 * patient.risks[h]);
  const about = patient.vague[h] || other.vague[h] ? "About " : "";
  return change ? `${about}${Math.abs(change)} ${change > 0 ? "more" : "fewer"} in 100.` : "About the same.";
}

function exactDifference(patient, other, h) {
  const [low, high] = differenceInterval(patient, other, h) ?? [0, 0];
  if (low === high) return "";
  const size = (value) => (100 * Math.abs(value)).toFixed(1);
  const said = (value) => `${size(value)} ${value > 0 ? "more" : "fewer"}`;
  const [near, far] = low > 0 ? [low, high] : [high, low];
  const ends = low * high <= 0 ? `${said(low)} to ${said(high)}` : `${size(near)} to ${said(far)}`;
  return `More exactly, ${said(other.risks[h] - patient.risks[h])} (95% interval ${ends}).`;
}

/** An input under both plans. Where the present plan leaves a number unknown, it is compared with its estimate. */
function change(patient, other, i) {
  const at = encoder.owner.indexOf(data.predictors.indexOf(i));
  const estimated = patient.plan[i] === null && encoder.level[at] === NUMBER;
  const before = estimated
    ? `an estimated ${valueText(i, Number(patient.x[at].toPrecision(2)))}`
    : valueText(i, patient.plan[i]);
  return `${columns[i].label}: from ${before} to ${valueText(i, other.plan[i])}`;
}
