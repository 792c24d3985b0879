// What data.py gives the script. No other file here holds a sentence or a threshold of its own.

const whole = JSON.parse(document.getElementById("model").textContent);
const { thresholds, language } = whole;
const plurals = new Intl.PluralRules(language.tag);
/** A number that is spelled the English way, with the marks of the calculator's language. */
const marked = (number) => String(number).replace(/[.,]/g, (mark) => language.marks[mark]);

/** A study has its `own` sentences for some of its notices. */
const saying = (own) => (name, blanks) => {
  const forms = own[name] ?? whole.sentences[name];
  const text = typeof forms === "string" ? forms : (forms[plurals.select(blanks.number)] ?? forms.other);
  return text.replace(/\{(\w+)\}/g, (_, key) => (typeof blanks[key] === "number" ? marked : String)(blanks[key]));
};
const say = saying({});
