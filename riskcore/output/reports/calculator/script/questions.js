// Each input is asked once, and handed to each study in its own terms. Follows patient/questions.py.
// Answers are a Map from a question to its value.

const studies = whole.studies.map(studyOf);
const isSet = whole.isSet;
const questions = whole.questions.map((each) => ({ ...each, column: studies[each.lead].columns[each.place] }));
const questionOf = new Map(questions.map((each) => [each.id, each]));
/** For each study, its inputs' questions by their places. */
const askedBy = studies.map(
  (_, k) => new Map(questions.filter(({ uses }) => uses[k]).map((each) => [each.uses[k].place, each])),
);
const twelveDigits = (value) => Number(value.toPrecision(12));
const converts = ({ scale, offset }, value) => value !== null && (scale !== 1 || offset !== 0);

function ownValue(use, answer) {
  if (use.levels) return use.levels.find(([level]) => level === answer)?.[1] ?? null;
  return converts(use, answer) ? twelveDigits(answer * use.scale + use.offset) : answer;
}

function askedValue(use, value) {
  if (use.levels) return use.levels.find(([, own]) => own === value)?.[0] ?? null;
  return converts(use, value) ? twelveDigits((value - use.offset) / use.scale) : value;
}

/** By one study's places. Null is for what it cannot take, such as its own code for a gap. */
function ownValues(k, answers) {
  const found = new Map();
  for (const [{ uses, lead }, answer] of answers) {
    if (!uses[k]) continue;
    const value = ownValue(uses[k], answer);
    found.set(uses[k].place, lead !== k && studies[k].isCode(uses[k].place, value) ? null : value);
  }
  return found;
}

/** As its field is read. A number that one study refuses stands if another can take it. */
function readAnswer({ lead, place, uses, column }, text) {
  const found = studies[lead].readField(place, text);
  const number = found.fault && column.kind === "numeric" ? studies[lead].plainNumber(text) : null;
  const takes = (use, k) => use && k !== lead && !studies[k].refusal(use.place, ownValue(use, number));
  return number !== null && uses.some(takes) ? { value: number } : found;
}

/** Why one study has no risk for these fields, if one that it takes is at fault. */
function faultFor(k, { values, faults }) {
  const refused = [...values]
    .filter(([{ uses }]) => uses[k] && uses.filter(Boolean).length > 1)
    .map(([{ uses }, answer]) => studies[k].refusal(uses[k].place, ownValue(uses[k], answer)));
  return [...faults].find(([{ uses }]) => uses[k])?.[1] ?? refused.find(Boolean);
}

/** A sentence for each answer that counts as unknown in one study. */
function lostBy(k, answers) {
  const own = ownValues(k, answers);
  return [...answers]
    .filter(([{ uses }]) => uses[k] && own.get(uses[k].place) === null)
    .map(([{ uses }, value]) => say("NOT_A_LEVEL", { label: studies[k].columns[uses[k].place].label, value }));
}

/** Another plan, the same for every study. An input follows by the first study that moves it. */
function changedAnswers(present, changes, linked) {
  const [moved, order] = [new Map(), range(studies.length)];
  for (const k of changes.size ? [...order, ...order.slice(0, -1)] : []) {
    const others = [...moved].filter(([, { by }]) => by !== k).map(([question, { value }]) => [question, value]);
    const given = new Map([...others, ...changes]);
    const before = studies[k].planOf(ownValues(k, present));
    const after = studies[k].changed(before, ownValues(k, given), linked);
    for (const [place, question] of askedBy[k]) {
      if (after[place] !== before[place] && !given.has(question) && !question.isFixed)
        moved.set(question, { by: k, value: askedValue(question.uses[k], after[place]) });
    }
  }
  const followed = [...moved].map(([question, { value }]) => [question, value]);
  return new Map([...new Map([...present, ...followed, ...changes])].filter(([, value]) => value !== null));
}

/** For scripts: one study's values, with those that it lacks taken from under another study's name for them. */
function forStudy(k, given) {
  const found = new Map(Object.entries(given));
  for (const [name, value] of Object.entries(given)) {
    if (studies[k].inputs.some((each) => each.name === name)) continue;
    const by = studies.findIndex(({ inputs }) => inputs.some((each) => each.name === name));
    if (by < 0) continue;
    found.delete(name);
    const place = studies[by].columns.findIndex((each) => each.name === name);
    const { uses } = askedBy[by].get(place);
    const own = uses[k] && studies[k].columns[uses[k].place].name;
    if (own && !found.has(own))
      found.set(own, ownValue(uses[k], askedValue(uses[by], studies[by].read(studies[by].columns[place], value).value)));
  }
  return Object.fromEntries(found);
}
