"""A line of text with a Copy button. Streamlit's own button needs HTTPS, and `client.disableDataExport` hides it."""

import streamlit as st

_HTML = """
<div class="knn-copy" role="group">
  <code tabindex="0"></code>
  <button type="button" aria-live="polite"></button>
</div>
"""

_CSS = """
.knn-copy { display: flex; gap: 0.5em; }
.knn-copy code, .knn-copy button { padding: 0.5em 0.8em; border-radius: var(--st-base-radius); }
.knn-copy code {
  flex: 1; overflow: hidden; text-overflow: ellipsis; white-space: pre; font-size: 1em;
  color: inherit; background: var(--st-secondary-background-color); -webkit-user-select: all; user-select: all;
}
.knn-copy button {
  min-width: 5.5em; font: inherit; font-weight: 600; border: 0; cursor: pointer;
  color: var(--st-background-color); background: var(--st-primary-color);
}
"""

_JS = """
export default ({ data, parentElement }) => {
  const [box, code, button] = [".knn-copy", "code", "button"].map((part) => parentElement.querySelector(part));
  box.setAttribute("aria-label", data.label);
  code.textContent = data.text;
  button.textContent = "Copy";
  // Left to itself, the browser would copy the box's font and colours too.
  code.oncopy = (event) => {
    event.clipboardData.setData("text/plain", data.text);
    event.preventDefault();
  };
  // The classroom is served over plain HTTP, where there is no navigator.clipboard.
  button.onclick = () => {
    getSelection().selectAllChildren(code);
    button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
    setTimeout(() => (button.textContent = "Copy"), 3000);
  };
};
"""


def copy_box(text: str, label: str) -> None:
    """The label names the box for screen readers, and must differ between boxes that are shown together."""
    # Declared here because Streamlit forgets a component that is declared before its server has started.
    box = st.components.v2.component("knn_copy_box", html=_HTML, css=_CSS, js=_JS, isolate_styles=False)
    box(key=f"copy {label}", data={"text": text, "label": label})
