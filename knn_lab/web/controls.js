// The fields that visitor/forms.py writes. Its buttons carry their own gestures.

function chosenIn(field) {
  if (field.type === "text") return [...field.parentElement.querySelectorAll("input")].map(({ value }) => value);
  const values = JSON.parse(field.dataset.values);
  if (field.multiple) return [...field.selectedOptions].map(({ index }) => values[index]);
  if (field.type === "checkbox") return field.checked;
  if (field.type === "number") return field.valueAsNumber;
  return values[field.type === "range" ? field.valueAsNumber : field.selectedIndex];
}

// In the lesson editor, the same fields change the lesson and not the scene.
export function meant(element, gesture) {
  const editor = element.closest(".knn-editor");
  return editor && gesture.type === "control" ? { ...gesture, type: "write", page: Number(editor.dataset.page) } : gesture;
}

export function watchGuess(lab, element) {
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    lab.link.report({ type: "guess", page: Number(event.target.dataset.page), value: event.target.elements[0].valueAsNumber });
  });
}

export function watchForm(lab, form) {
  form.addEventListener("change", ({ target }) => {
    lab.link.report(meant(form, { type: "control", name: target.dataset.control, value: chosenIn(target) }));
    // If the value is refused, the same form comes back, and must replace what the hand has changed.
    form.shownHtml = null;
  });
  form.addEventListener("input", ({ target }) => {
    if (target.type === "range") target.nextElementSibling.textContent = JSON.parse(target.dataset.labels)[target.value];
  });
}
