// The lesson editor's text boxes. They belong to the page, so that no frame disturbs the typing.

export function watchEditor(lab) {
  const editor = lab.find(".knn-editor");
  let stroke;
  for (const box of lab.root.querySelectorAll("[data-text]")) {
    box.addEventListener("blur", () => (stroke = undefined));
    box.addEventListener("input", () => {
      stroke ??= lab.newStroke();
      lab.link.report({ type: "write", page: Number(editor.dataset.page), name: box.dataset.text, value: box.value.toWellFormed(), stroke }, true);
    });
  }
}

export function drawEditor(lab, isBehind) {
  const [state, editor] = [lab.parts.editor, lab.find(".knn-editor")];
  const isNew = editor.hidden || editor.dataset.page !== String(state?.page);
  editor.hidden = !lab.root.classList.toggle("knn-editing", Boolean(state));
  if (!state || isBehind) return;
  editor.dataset.page = state.page;
  const text = lab.find("[data-text=text]");
  text.placeholder = text.ariaLabel = state.label;
  for (const box of lab.root.querySelectorAll("[data-text]")) {
    const value = state.texts[box.dataset.text];
    [box.hidden, box.maxLength] = [value === null, state.limits[box.dataset.text]];
    if (box.value !== (value ?? "")) box.value = value ?? "";
  }
  if (isNew && !text.value && matchMedia("(hover: hover)").matches) text.focus();
}
