// Elements of the page. Every text goes in as text, and never as HTML.

const byId = (id) => document.getElementById(id);

function element(tag, attributes = {}, ...children) {
  const inSvg = ["svg", "path", "text", "circle"].includes(tag);
  const made = inSvg ? document.createElementNS(byId("logo").namespaceURI, tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.filter(Boolean));
  return made;
}

const paragraph = (kind, text) => text && element("p", { class: kind }, text);
const fill = (id, ...children) => byId(id).replaceChildren(...children.filter(Boolean));

function setText(place, text) {
  if (place.textContent !== text) place.textContent = text; // a screen reader speaks at every change
}

function table([head, ...rows]) {
  const row = (tag) => (cells) => element("tr", {}, ...cells.map((text) => element(tag, {}, text)));
  return element(
    "table",
    {},
    element("thead", {}, row("th")(head)),
    element("tbody", {}, ...rows.map(row("td"))),
  );
}
