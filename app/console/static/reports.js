// Replays the proposed rule as soon as its page opens, and drops a replay once the rule is edited.

const form = document.querySelector("#rule");

async function replayAtOnce(trial, progress) {
  const body = new URLSearchParams(new FormData(form));
  progress.textContent = "Replaying past runs…";
  try {
    const answer = await fetch(form.action, { method: "POST", body });
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    if (form.elements.pattern.value !== body.get("pattern")) return;
    if (answer.ok && page.querySelector("#trial")) {
      trial.replaceChildren(...page.querySelector("#trial").childNodes);
      progress.textContent = "Replayed. Nothing is saved yet.";
    } else {
      progress.textContent = page.querySelector(".problem, .notice")?.textContent ?? "The replay failed.";
    }
  } catch {
    progress.textContent = "Lookout did not answer. Try again.";
  }
}

if (form) {
  const [trial, progress] = ["#trial", "#progress"].map((id) => form.querySelector(id));
  form.elements.pattern.addEventListener("input", () => {
    trial.replaceChildren();
    progress.textContent = "Replay the rule before you save it.";
  });
  form.addEventListener("submit", (event) => {
    if (event.submitter?.value === "replay") progress.textContent = "Replaying past runs…";
  });
  if ("replayAtOnce" in form.dataset) replayAtOnce(trial, progress);
}
