// What data.py gives the script. No other file here holds a sentence or a threshold of its own.

const data = JSON.parse(document.getElementById("model").textContent);
const { thresholds } = data;
const say = (name, blanks) => data.sentences[name].replace(/\{(\w+)\}/g, (_, blank) => blanks[blank]);
