"use strict";
const model = JSON.parse(document.getElementById("arithmetic").textContent);
const form = document.getElementById("patient");

const FUNCTIONS = {
  ln: Math.log, log2: Math.log2, log10: Math.log10, sqrt: Math.sqrt, exp: Math.exp,
  abs: Math.abs, max: Math.max, min: Math.min,
  logit: (p) => Math.log(p / (1 - p)),
  "<": (a, b) => Number(a < b), "<=": (a, b) => Number(a <= b),
  ">": (a, b) => Number(a > b), ">=": (a, b) => Number(a >= b),
  "+": (a, b) => a + b, "-": (a, b) => a - b, "*": (a, b) => a * b, "/": (a, b) => a / b,
  "^": (a, b) => a ** b,
};

// A term's value, from each field's answer.
function valueOf([kind, ...parts], answers) {
  if (kind === "number") return parts[0];
  if (kind in FUNCTIONS) {
    const values = parts.map((part) => valueOf(part, answers));
    return values.some(Number.isNaN) ? NaN : FUNCTIONS[kind](...values);
  }
  const { value, isUnknown } = answers[parts[0]];
  if (kind === "missing") return Number(isUnknown);
  if (kind === "column") return value;
  return Number(value === (typeof value === "number" ? Number(parts[1]) : parts[1]));
}

const expit = (x) => 1 / (1 + Math.exp(-x));
const total = (numbers) => numbers.reduce((sum, each) => sum + each, 0);

// From the equation's sums to the risks.
const LINKS = {
  logistic: ([sum]) => [expit(sum)],
  hazard: ([sum]) => [-Math.expm1(-Math.exp(sum))],
  competing([ofEvent, ofCompeting]) {
    let risk = 0;
    let survival = 1;
    for (const [eventShare, competingShare] of model.steps) {
      const event = eventShare * Math.exp(ofEvent);
      const both = event + competingShare * Math.exp(ofCompeting);
      if (both > 0) risk += survival * -Math.expm1(-both) * event / both;
      survival *= Math.exp(-both);
    }
    return [risk];
  },
  multinomial(sums) {
    const odds = sums.map((sum) => Math.exp(sum - Math.max(...sums)));
    return odds.map((each) => each / total(odds));
  },
  grades(sums) {
    const orWorse = [1, ...sums.map(expit), 0];
    return orWorse.slice(1).map((worse, grade) => orWorse[grade] - worse);
  },
};

function corrected(risk) {
  if (!model.correction) return risk;
  const [intercept, slope] = model.correction;
  const inside = risk === 0 ? model.certainty : risk === 1 ? 1 - model.certainty : risk;
  return expit(intercept + slope * FUNCTIONS.logit(inside));
}

// A field's answer, or null if it has none yet. It also shows or hides the field's flag.
function answerOf(field, place) {
  const input = form.elements[`value-${place}`];
  const isUnknown = Boolean(form.elements[`unknown-${place}`]?.checked);
  input.disabled = isUnknown;
  let answer = null;
  if (isUnknown) answer = { value: field.fill, isUnknown };
  else if (input.value !== "") {
    answer = { value: field.is_number ? Number(input.value) : input.value, isUnknown };
  }
  const hasRange = answer !== null && !isUnknown && field.low !== null;
  const isOutside = hasRange && (answer.value < field.low || answer.value > field.high);
  document.getElementById(`outside-${place}`).hidden = !isOutside;
  return answer && { ...answer, isOutside };
}

// A risk is never shown as impossible, or as certain.
function asPercent(risk) {
  if (risk < 0.0005) return "under 0.1%";
  return risk >= 0.9995 ? "over 99.9%" : `${(100 * risk).toFixed(1)}%`;
}

function risksAndRemark(answers) {
  const nEmpty = answers.filter((answer) => answer === null).length;
  if (nEmpty) return [[], `Fill in ${nEmpty} more ${nEmpty === 1 ? "field" : "fields"}.`];
  const values = model.terms.map((term) => valueOf(term, answers));
  const sums = model.coefficients.map((row) => total(row.map((each, k) => each * values[k])));
  const risks = LINKS[model.link](sums).map(corrected);
  if (![...sums, ...risks].every(Number.isFinite)) {
    return [[], "The model has no risk for these values. Check them, and their units."];
  }
  const remarks = [];
  if (answers.some((answer) => answer.isOutside)) {
    remarks.push("A value is outside the training range, so do not rely on this risk.");
  }
  if (answers.some((answer) => answer.isUnknown)) {
    remarks.push("A value is not known, so this risk is less sure.");
  }
  return [risks, remarks.join(" ")];
}

function update() {
  const [risks, remark] = risksAndRemark(model.fields.map(answerOf));
  document.querySelectorAll("output").forEach((output, place) => {
    output.textContent = place in risks ? asPercent(risks[place]) : "–";
    output.dataset.risk = risks[place] ?? "";
  });
  document.getElementById("remark").textContent = remark;
}

form.addEventListener("input", update);
form.addEventListener("reset", () => setTimeout(update));
form.addEventListener("submit", (event) => event.preventDefault());
update();
