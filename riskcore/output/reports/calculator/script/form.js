// The form. Its fields are the only place where a patient's values are held.

const fields = { own: new Map(), other: new Map() };

/** A few short levels stand side by side, and any others in a list. */
function choices(column, id, empty) {
  const options = [["", empty], ...column.levels.map((level) => [level, studies[0].levelText(column, level)])];
  if (column.levels.length > 3 || options.slice(1).reduce((length, [, text]) => length + text.length, 0) > 22) {
    const list = element(
      "select",
      { id },
      ...options.map(([value, text]) => element("option", { value }, text)),
    );
    return { control: list, text: () => list.value };
  }
  const buttons = options.map(([value]) =>
    element("input", { type: "radio", name: id, value, ...(value ? {} : { checked: "" }) }),
  );
  const labelled = buttons.map((button, k) =>
    element("label", {}, button, element("span", {}, options[k][1])),
  );
  const control = element(
    "div",
    { id, class: "choices", role: "radiogroup", "aria-labelledby": `${id}-label` },
    ...labelled,
  );
  return { control, text: () => buttons.find((button) => button.checked).value };
}

/** Numbers are typed as text, since a browser's number field reads "5,5" as 55. */
function typed(column, id, empty) {
  const control = element("input", {
    id,
    type: column.kind === "date" ? "date" : "text",
    placeholder: empty,
    spellcheck: "false",
  });
  // A phone's decimal keys have no minus sign.
  if (column.kind === "numeric" && column.limits.some(([low]) => low === 0)) control.inputMode = "decimal";
  const known =
    column.levels.length &&
    element("datalist", { id: `${id}-known` }, ...column.levels.map((value) => element("option", { value })));
  if (known) control.setAttribute("list", known.id);
  return {
    control,
    beside: known || (column.unit && element("span", { class: "unit", "aria-hidden": "true" }, column.unit)),
    text: () => control.value,
  };
}

function field(plan, question, empty, ...more) {
  const [{ column }, id] = [question, `${plan}-${question.id}`];
  const { control, beside, text } = (column.kind === "categorical" && !column.listsDrugs ? choices : typed)(
    column,
    id,
    empty,
  );
  const unit = column.unit && element("span", { class: "unseen" }, ` (${column.unit})`);
  const label = element(
    control.matches("div") ? "span" : "label",
    { id: `${id}-label`, for: id },
    question.label,
    unit,
  );
  const hint = element("small", { id: `${id}-hint` }, column.hint);
  const fault = element("small", { id: `${id}-fault`, class: "fault" });
  control.setAttribute("aria-describedby", `${hint.id} ${fault.id}`);
  const row = element(
    "div",
    { class: "field" },
    element("div", {}, label, hint),
    element("div", { class: "control" }, control, beside, ...more),
    fault,
  );
  fields[plan].set(question, { row, control, text, hint, fault });
  return row;
}

/** The values that the fields hold, and why any is refused. Each field is marked accordingly. */
function entered(plan) {
  const [values, faults] = [new Map(), new Map()];
  for (const [question, { row, control, text, fault }] of fields[plan]) {
    const unfinished = control.validity?.badInput && {
      value: null,
      fault: say("UNFINISHED_DATE", question),
    };
    const found = unfinished || readAnswer(question, text());
    const isCode = found.value === null && control.type === "text" && text().trim();
    const said = found.fault ?? (isCode ? say("COUNTS_AS_UNKNOWN", { text: text().trim() }) : "");
    setText(fault, said);
    control.setAttribute("aria-invalid", Boolean(found.fault));
    row.classList.toggle("outside", studies[question.lead].isOutside(question.place, found.value));
    if (found.fault) faults.set(question, found.fault);
    if (found.value !== null) values.set(question, found.value);
  }
  return { values, faults };
}

function drawForm() {
  const asked = (id) => {
    const question = questionOf.get(id);
    const isNeeded = question.uses.some((use, k) => use && !whole.studies[k].encoder.estimates);
    return field("own", question, say(isNeeded ? "NOT_GIVEN" : "UNKNOWN"));
  };
  fields.own.clear();
  fields.other.clear();
  fill("changes");
  fill("main-inputs", ...whole.form.main.map(asked));
  fill(
    "more-inputs",
    ...whole.form.sections.map(([title, members]) => {
      const summary = element("summary", {}, title, element("small"));
      return element("details", {}, summary, ...members.map(asked));
    }),
  );
}

/** A folded section says how many of its inputs count toward the risk. */
function countSections(answers) {
  whole.form.sections.forEach(([, members], k) => {
    const counts = { number: members.filter((id) => answers.has(questionOf.get(id))).length, all: members.length };
    byId("more-inputs").children[k].querySelector("small").textContent = say("GIVEN", counts);
  });
}

function search() {
  const sought = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const [{ names }, { row }] of fields.own) {
    row.hidden = !sought.every((word) => names.toLowerCase().includes(word));
  }
  for (const section of byId("more-inputs").children) {
    section.hidden = !section.querySelector(".field:not([hidden])");
    section.open = sought.length > 0;
  }
  byId("none-found").hidden = [...fields.own.values()].some(({ row }) => !row.hidden);
}

/** Gives the other plan a field for the chosen input. */
function addChange() {
  if (!byId("change").value) return byId("change").focus();
  const question = questionOf.get(Number(byId("change").value));
  if (!fields.other.has(question)) {
    const remove = element(
      "button",
      { type: "button", class: "remove", "aria-label": say("REMOVE", question) },
      "×",
    );
    remove.addEventListener("click", () => {
      fields.other.get(question).row.remove();
      fields.other.delete(question);
      byId("change").focus();
    });
    byId("changes").append(field("other", question, say("NO_CHANGE"), remove));
  }
  fields.other.get(question).row.querySelector("input, select").focus();
  byId("change").value = "";
}
