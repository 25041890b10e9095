// How much is on show. In a lesson or a presentation the lab is "staged": settings and tools wait behind buttons.

// Storage can be switched off, and these are only conveniences.
function remembered(storage, name, value) {
  try {
    const earlier = window[storage].getItem(name);
    if (value !== undefined) window[storage].setItem(name, value);
    return earlier === "true";
  } catch {
    return false;
  }
}

export class Stage {
  isPresenting = false;
  isStaged = false;

  // The host hears of `knn-staged` and `knn-settings` as events, and shows or hides its settings.
  constructor(lab) {
    this.lab = lab;
    this.welcome = lab.find(".knn-welcome");
    if (lab.store.isGuest) return;
    this.welcome.hidden = remembered("localStorage", "knnLabWelcomed", true) || /[?&](scene|lesson)=/.test(location.search);
    this.present(remembered("sessionStorage", "knnLabPresenting"));
  }

  present(isOn) {
    const { lab } = this;
    this.isPresenting = lab.root.classList.toggle("knn-presenting", isOn);
    remembered("sessionStorage", "knnLabPresenting", isOn);
    lab.find("#knn-present").setAttribute("aria-pressed", isOn);
    lab.drawSoon();
  }

  // A small window has no room for large marks.
  get isLarge() {
    return this.isPresenting && innerWidth >= 1000;
  }

  showTools(isOn = !this.lab.root.classList.contains("knn-with-tools")) {
    this.lab.find("#knn-tools").setAttribute("aria-pressed", this.lab.root.classList.toggle("knn-with-tools", isOn));
  }

  tellHost(name, detail) {
    this.lab.root.dispatchEvent(new CustomEvent(`knn-${name}`, { detail }));
  }

  // Editing a lesson needs the settings and the tools.
  draw(hasLesson, isEditing) {
    const isStaged = (hasLesson && !isEditing) || this.isPresenting || this.lab.store.isGuest;
    if (hasLesson) this.welcome.hidden = true;
    if (isStaged === this.isStaged) return;
    this.isStaged = this.lab.root.classList.toggle("knn-staged", isStaged);
    this.welcome.hidden = true;
    this.showTools(false);
    this.tellHost("staged", isStaged);
  }
}
