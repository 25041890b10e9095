// The query's form: a box for each number, and a list for each category.

function fieldFor({ feature, name, choices }) {
  const label = Object.assign(document.createElement("label"), { title: name });
  const field = choices ? document.createElement("select") : Object.assign(document.createElement("input"), { type: "number", step: "any", required: true });
  field.name = feature;
  for (const choice of choices ?? []) field.add(new Option(choice));
  label.append(Object.assign(document.createElement("span"), { textContent: name }), field);
  return label;
}

export function drawFields(holder, fields, isBeingTyped) {
  const names = JSON.stringify(fields.map(({ feature, name, choices }) => [feature, name, choices]));
  if (names !== holder.shownNames) {
    holder.shownNames = names;
    holder.classList.toggle("knn-many", fields.length > 2 || fields.some(({ name }) => name.length > 8));
    const title = Object.assign(document.createElement("b"), { textContent: "Query" });
    holder.replaceChildren(...(fields.length ? [title] : []), ...fields.map(fieldFor));
  }
  if (isBeingTyped) return;
  holder.querySelectorAll("input, select").forEach((field, i) => {
    if (fields[i].choices) field.selectedIndex = fields[i].value ?? -1;
    else showNumber(field, fields[i].value);
  });
}

// What is half typed stays, until the value changes or the box is left.
export function showNumber(box, value) {
  const isHalfTyped = box === document.activeElement && !box.validity.valid && box.shownValue === value;
  if (box.valueAsNumber !== value && !isHalfTyped) box.value = value;
  box.shownValue = value;
}
