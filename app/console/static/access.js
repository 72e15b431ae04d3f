// "Tools and access" without page loads: a button posts the form, and only the list is replaced.

const form = document.getElementById("access").closest("form");
const trouble = document.getElementById("access-trouble");
const list = () => document.getElementById("access");
const announce = () => form.dispatchEvent(new Event("input", { bubbles: true })); // to the save bar

// One request at a time, since each carries what the one before it staged.
let queue = Promise.resolve();
let waiting = 0;
let isEdited = form.dataset.staged === "differs";

function stage(action, pressed) {
  waiting += 1;
  list().toggleAttribute("data-waiting", true);
  pressed?.toggleAttribute("data-pressed", true);
  queue = queue.then(async () => {
    let problem = "";
    try {
      await post(action);
    } catch (error) {
      problem = error instanceof TypeError ? "Lookout does not answer." : error.message;
    }
    waiting -= 1;
    list().toggleAttribute("data-waiting", waiting > 0);
    pressed?.removeAttribute("data-pressed");
    trouble.firstElementChild.textContent = `${problem} Your edits are still here.`;
    trouble.hidden = !problem;
    if (problem) trouble.scrollIntoView({ block: "nearest" });
  });
}

async function post(action) {
  const sent = new URLSearchParams(new FormData(form));
  sent.set("do", action);
  const answer = await fetch(location.pathname, { method: "POST", body: sent });
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  const fresh = page.getElementById("access");
  if (!fresh) {
    const said = answer.redirected ? "Sign in again, in another tab." : page.querySelector("main p")?.textContent;
    throw new Error(said ?? "That did not work.");
  }
  replaceList(fresh, sent, action.split(" "));
}

function replaceList(fresh, sent, [verb, key]) {
  const old = list();
  const focused = old.contains(document.activeElement) ? document.activeElement : null;
  old.replaceWith(fresh);
  for (const details of old.querySelectorAll("details[open]")) {
    if (!(verb === "connect" && "closes" in details.dataset)) {
      document.getElementById(details.id)?.setAttribute("open", "");
    }
  }
  for (const answer of old.querySelectorAll("[data-answered]")) {
    const twin = document.getElementById(answer.id);
    if (twin && !("answered" in twin.dataset)) twin.replaceWith(answer);
  }
  // What was typed or chosen while the answer was on its way.
  for (const input of old.querySelectorAll("input[id]")) {
    const twin = document.getElementById(input.id);
    if (!twin || input.value === sent.get(input.name)) continue;
    if (input.type !== "radio") twin.value = input.value;
    else if (input.checked) twin.checked = true;
  }
  if (focused) {
    const box = document.getElementById(`add.${key}`);
    const same = verb === "add" ? box : null;
    const summary = document.getElementById(focused.closest("details")?.id)?.firstElementChild;
    (
      fresh.querySelector("[data-focus] button") ?? same ?? document.getElementById(focused.id) ??
      box ?? summary ?? fresh.querySelector("#connections summary")
    ).focus();
  }
  if (verb === "preview") fresh.querySelector(".yield")?.scrollIntoView({ block: "nearest" });
  announce();
}

// Only an MCP server's row has such a button, until the server has answered for that level.
function askServer(row) {
  const ask = row.querySelector(`[data-at="${row.querySelector(":checked").dataset.rank}"] button`);
  if (ask) stage(ask.value, ask);
}

form.addEventListener("submit", (event) => {
  const pressed = event.submitter;
  if (pressed?.name === "do" && pressed.value !== "save") {
    event.preventDefault();
    stage(pressed.value, pressed);
  } else if (waiting) {
    event.preventDefault();
    queue.then(() => form.requestSubmit(pressed));
  }
});

form.addEventListener("input", () => (isEdited = true));

// Arrow keys choose each level that they pass, so for them a row goes only on Tab or Enter.
let isArrowing = false;
const dropsRow = (input) => input.matches('.connection [type="radio"][value="off"]:checked');

form.addEventListener("pointerdown", () => (isArrowing = false));

form.addEventListener("change", ({ target }) => {
  if (dropsRow(target)) {
    if (!isArrowing) stage("refresh");
  } else if (target.type === "radio" && target.closest(".access-row")?.querySelector("[open]")) {
    askServer(target.closest(".access-row"));
  }
});

form.addEventListener("keydown", (event) => {
  isArrowing = event.key.startsWith("Arrow");
  if (event.key === "Tab" && dropsRow(event.target)) stage("refresh");
  if (event.key === "Escape") list().querySelector('[role="alertdialog"] [value^="keep"]')?.click();
});

form.addEventListener("click", ({ target }) => {
  const closed = target.closest(".connection summary")?.closest("details:not([open])");
  if (closed) askServer(closed.closest(".access-row"));

  // Set-up steps open beside edits that leaving would drop, and the list then looks again.
  const link = target.closest("a[data-aside]");
  if (link && isEdited) {
    link.target = "_blank";
    window.addEventListener("focus", () => stage("refresh"), { once: true });
  }
});
