// The fields that visitor/forms.py writes. Its buttons carry their own gestures.

function chosenIn(field) {
  if (field.type === "text") return [...field.parentElement.querySelectorAll("input")].map(({ value }) => value);
  const values = JSON.parse(field.dataset.values);
  if (field.multiple) return [...field.selectedOptions].map(({ index }) => values[index]);
  if (field.type === "checkbox") return field.checked;
  if (field.type === "number") return field.valueAsNumber;
  return values[field.type === "range" ? field.valueAsNumber : field.selectedIndex];
}

export function watchForm(lab, form) {
  form.addEventListener("change", ({ target }) => {
    lab.link.report({ type: "control", name: target.dataset.control, value: chosenIn(target) });
    // If the value is refused, the same form comes back, and must replace what the hand has changed.
    form.shownHtml = null;
  });
  form.addEventListener("input", ({ target }) => {
    if (target.type === "range") target.nextElementSibling.textContent = JSON.parse(target.dataset.labels)[target.value];
  });
}
