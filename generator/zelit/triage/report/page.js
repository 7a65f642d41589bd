"use strict";

const form = document.getElementById("filters");
const fields = form.elements;
const rows = [...document.querySelectorAll("#cases tbody tr")].map((element) => ({
  element,
  ...JSON.parse(element.dataset.facts),
}));

function filter() {
  const text = fields.text.value.trim().toLowerCase();
  let shown = 0;
  for (const row of rows) {
    const wanted =
      row.texts.some((each) => each.toLowerCase().includes(text)) &&
      (!fields.status.value || row.statuses.includes(fields.status.value)) &&
      (!fields.family.value || row.family === fields.family.value) &&
      (!fields.rule.value || row.rules.includes(fields.rule.value)) &&
      (!fields.differs.checked || row.differs);
    row.element.hidden = !wanted;
    shown += wanted;
  }
  fields.shown.value = `${shown} of ${rows.length} cases`;
}

form.addEventListener("input", filter);
form.addEventListener("change", filter);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", () => setTimeout(filter)); // the fields are reset after the event

for (const button of document.querySelectorAll("button[data-filter]")) {
  button.addEventListener("click", () => {
    form.reset();
    fields[button.dataset.filter].value = button.value;
    filter();
    document.getElementById("cases").scrollIntoView();
  });
}

function markOpenFailure() {
  for (const link of document.querySelectorAll("#cases a")) {
    link.ariaCurrent = link.hash === location.hash ? "true" : null;
  }
}

window.addEventListener("hashchange", markOpenFailure);
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && document.querySelector(".failure:target")) location.hash = "closed";
});

filter();
markOpenFailure();
