// Brains and dreams.
//   data-await="URL"  on a part of a page that is not final: it is replaced by the part of the same
//                     id from URL, again and again until one comes without the attribute.
//   data-all          on a box: ticks every box of its form.

const POLL_MILLISECONDS = 2000;
const boxesOf = (form) => [...form.querySelectorAll("input[name=chosen]")];

function showChosen(form) {
  const boxes = boxesOf(form);
  const count = boxes.filter((box) => box.checked).length;
  const all = form.querySelector("[data-all]");
  all.checked = count === boxes.length;
  all.indeterminate = count > 0 && !all.checked;
  const button = form.querySelector("[data-verb]");
  button.disabled = count === 0;
  button.textContent = `${button.dataset.verb} ${count || "selected"}`;
}

function prepare() {
  for (const all of document.querySelectorAll("[data-all]")) {
    all.hidden = false;
    showChosen(all.form);
  }
}

document.addEventListener("change", ({ target }) => {
  if (!target.form?.querySelector("[data-all]")) return;
  if (target.matches("[data-all]")) for (const box of boxesOf(target.form)) box.checked = target.checked;
  showChosen(target.form);
});

async function follow(part) {
  while (part?.dataset.await) {
    const answer = await fetch(part.dataset.await).catch(() => null);
    if (answer) {
      const page = new DOMParser().parseFromString(await answer.text(), "text/html");
      const next = page.getElementById(part.id);
      if (!next || part.querySelector("input:checked")) return; // what is ticked must stay put
      const isInUse = next.dataset.await && part.contains(document.activeElement);
      if (!isInUse && !next.isEqualNode(part)) {
        part.replaceWith(next);
        part = next;
        prepare();
      }
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
  }
}

prepare();
window.addEventListener("pageshow", prepare);
for (const part of document.querySelectorAll("[data-await]")) follow(part);
