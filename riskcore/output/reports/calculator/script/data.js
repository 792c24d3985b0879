// What data.py gives the script. No other file here holds a sentence or a threshold of its own.

const data = JSON.parse(document.getElementById("model").textContent);
const { thresholds } = data;
const plurals = new Intl.PluralRules(data.language.tag);
/** A number that is spelled the English way, with the marks of the calculator's language. */
const marked = (number) => String(number).replace(/[.,]/g, (mark) => data.language.marks[mark]);

function say(name, blanks) {
  const forms = data.sentences[name];
  const text = typeof forms === "string" ? forms : (forms[plurals.select(blanks.number)] ?? forms.other);
  return text.replace(/\{(\w+)\}/g, (_, key) => (typeof blanks[key] === "number" ? marked : String)(blanks[key]));
}
