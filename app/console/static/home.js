// Follows a run that is under way, and shows its result when it ends.

const PAUSE_MS = 600;
const panel = document.querySelector("[data-progress]");

async function follow() {
  let shown = "";
  for (;;) {
    await new Promise((resume) => setTimeout(resume, PAUSE_MS));
    const answer = await fetch(panel.dataset.progress).catch(() => null);
    if (!answer) {
      panel.textContent = shown = "Lookout does not answer. Trying again.";
    } else if (answer.status !== 200 || answer.redirected) {
      return location.replace(panel.dataset.then);
    } else {
      const part = await answer.text();
      if (part === shown) continue; // or a screen reader would say it again
      shown = part;
      panel.replaceChildren(...new DOMParser().parseFromString(part, "text/html").body.childNodes);
    }
  }
}

if (panel) follow();
