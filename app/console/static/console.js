// What every page's forms do.
//   data-confirm="Sure?"  on a form or its button: asks first.
//   data-staged           on a form: its .save-bar shows once something differs, and leaving warns.
//                         With the value "differs" it starts so, as after an error.

const snapshotOf = (form) => new URLSearchParams(new FormData(form)).toString();
const asLoaded = new Map();
let submitted = null;

const differs = (form) =>
  form.dataset.staged === "differs" || snapshotOf(form) !== asLoaded.get(form);

function showSaveBars() {
  for (const form of asLoaded.keys()) {
    for (const bar of form.querySelectorAll(".save-bar")) bar.hidden = !differs(form);
  }
}

for (const form of document.querySelectorAll("form[data-staged]")) {
  asLoaded.set(form, snapshotOf(form));
}
showSaveBars();
for (const edit of ["input", "change"]) document.addEventListener(edit, showSaveBars);

window.addEventListener("beforeunload", (event) => {
  if ([...asLoaded.keys()].some((form) => form !== submitted && differs(form))) {
    event.preventDefault();
    submitted?.removeAttribute("aria-busy"); // the person may choose to stay
    submitted = null;
  }
});

window.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  const question = event.submitter?.dataset.confirm ?? form.dataset.confirm;
  if (form.hasAttribute("aria-busy") || (question && !confirm(question))) {
    event.preventDefault();
    return;
  }
  submitted = form;
  form.setAttribute("aria-busy", "true"); // a second click must not post twice
});

window.addEventListener("pageshow", () => {
  submitted?.removeAttribute("aria-busy");
  submitted = null;
  showSaveBars(); // the browser may have put back what was typed
});
