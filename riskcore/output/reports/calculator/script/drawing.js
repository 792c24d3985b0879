// One study's pictures.

/** A number, its range and 100 icons, as reports/cards.py draws them. The two cards are changed in place. */
function drawCard(place, title, risk, likely = "", verdict = "", detail = "") {
  const [heading, figure, ends, icons, bold, quiet] = place.children;
  for (const [i, icon] of [...icons.children].entries()) icon.classList.toggle("will", i < per100(risk));
  icons.setAttribute("aria-label", say("ICONS", framed(risk)));
  heading.textContent = title;
  figure.textContent = in100(risk);
  ends.textContent = likely;
  bold.textContent = verdict;
  quiet.textContent = detail;
}

/** A round step that cuts this length into at most so many parts. */
function roundStep(length, most) {
  const power = 10 ** Math.floor(Math.log10(length / most));
  return power * [1, 2, 5, 10].find((step) => step * power * most >= length);
}

/** Each line has a `name`, a `kind` and `risks` at the `times`. `band` is two more such rows, or null. */
function chart(times, lines, band, axis, marked) {
  const [width, height, left, floor] = [360, 205, 38, 165];
  const highest = Math.max(...lines.flatMap(({ risks }) => risks), ...(band?.[1] ?? []), 0.01);
  const [up, across] = [roundStep(highest, 5), roundStep(times.at(-1) - times[0], 7)];
  const x = (time) => left + ((width - left - 12) * (time - times[0])) / (times.at(-1) - times[0]);
  const y = (risk) => floor - ((floor - 10) * risk) / (up * Math.ceil(highest / up));
  const points = (risks) => risks.map((risk, i) => `${x(times[i])},${y(risk)}`);
  const label = (atX, atY, anchor, text) => element("text", { x: atX, y: atY, "text-anchor": anchor }, text);
  const ticks = range(9)
    .map((i) => across * (Math.ceil(times[0] / across) + i))
    .filter((time) => time <= times.at(-1));
  const picture = element(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": say("CURVE") },
    ...range(Math.ceil(highest / up) + 1).flatMap((i) => [
      element("path", { class: "grid", d: `M${left},${y(i * up)}H${width - 12}` }),
      label(left - 5, y(i * up) + 4, "end", `${shown(100 * i * up)}%`),
    ]),
    ...ticks.map((time) => label(x(time), floor + 16, "middle", shown(time))),
    label((left + width) / 2, height - 4, "middle", axis),
    band &&
      element("path", {
        class: "band",
        d: `M${[...points(band[0]), ...points(band[1]).reverse()].join(" ")}`,
      }),
    ...lines.flatMap(({ kind, risks }) => [
      element("path", { class: `curve ${kind}`, d: `M${points(risks).join(" ")}` }),
      element("circle", { class: kind, cx: x(times[marked]), cy: y(risks[marked]), r: 3.5 }),
    ]),
  );
  const entries = [...lines, band && { kind: "band", name: say("BAND") }].filter(Boolean);
  return [
    picture,
    element(
      "p",
      { class: "legend" },
      ...entries.map(({ kind, name }) => element("span", { class: kind }, name)),
    ),
  ];
}
