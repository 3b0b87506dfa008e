// Enlarging figures, marking wide tables and formulas, unfolding all code, and closing the phone's menus.

function enlarge(picture) {
  const dialog = document.createElement("dialog");
  dialog.className = "enlarged";
  dialog.innerHTML = '<form method="dialog"><button>Close</button></form><div></div>';
  const copy = Object.assign(new Image(), { src: picture.src, alt: picture.alt });
  dialog.querySelector("div").append(copy);
  dialog.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

function sayIfItScrolls(box, words) {
  const note = Object.assign(document.createElement("p"), { className: "scrolls" });
  note.textContent = `Scroll sideways for ${words} →`;
  const update = () => { note.hidden = box.scrollWidth <= box.clientWidth + 1; };
  update(); // At once: a note that went away later would move the place that a link has led to.
  box.before(note);
  new ResizeObserver(update).observe(box);
}

function toggleAllCode(button) {
  const open = button.getAttribute("aria-pressed") !== "true";
  button.setAttribute("aria-pressed", open);
  button.textContent = open ? "Hide all code" : "Show all code";
  for (const fold of document.querySelectorAll("details.hide")) fold.open = open;
}

document.addEventListener("DOMContentLoaded", () => {
  for (const picture of document.querySelectorAll("article img")) {
    const button = Object.assign(document.createElement("button"), { className: "picture" });
    button.title = "Enlarge";
    picture.replaceWith(button);
    button.append(picture);
    button.addEventListener("click", (event) => {
      event.preventDefault();
      enlarge(picture);
    });
  }
  for (const cell of document.querySelectorAll("table.docutils td")) {
    cell.classList.toggle("sentence", cell.textContent.length > 60);
  }
  for (const table of document.querySelectorAll("article table")) sayIfItScrolls(table, "more columns");
  for (const formula of document.querySelectorAll(".formula")) sayIfItScrolls(formula, "the rest of the formula");
  const all = document.querySelector(".all-code");
  all?.addEventListener("click", () => toggleAllCode(all));
  for (const link of document.querySelectorAll(".sidebar-drawer a, .toc-drawer a")) {
    link.addEventListener("click", () => {
      for (const menu of document.querySelectorAll(".sidebar-toggle")) menu.checked = false;
    });
  }
});
