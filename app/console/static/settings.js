// Says each schedule in words as it is chosen or typed.

const PAUSE_MS = 150;
const form = document.querySelector("form[data-preview]");

for (const schedule of form?.querySelectorAll(".schedule") ?? []) {
  const preset = schedule.querySelector("select");
  const cron = schedule.querySelector("input");
  const preview = schedule.querySelector(".preview");
  let timer;
  let asking;

  async function refresh() {
    asking?.abort(); // or a slow answer could follow a newer one
    const { signal } = (asking = new AbortController());
    const query = new URLSearchParams({
      cron: preset.value === "custom" ? cron.value : preset.value,
      timezone: form.elements.timezone.value,
    });
    try {
      const answer = await fetch(`${form.dataset.preview}?${query}`, { signal, redirect: "error" });
      preview.innerHTML = answer.ok ? await answer.text() : "";
    } catch {
      if (!signal.aborted) preview.replaceChildren(); // old words would mislead
    }
  }

  preset.addEventListener("input", () => {
    if (preset.value !== "custom") cron.value = preset.value; // where a custom one starts from
  });
  for (const field of [preset, cron, form.elements.timezone]) {
    field.addEventListener("input", () => {
      clearTimeout(timer);
      timer = setTimeout(refresh, PAUSE_MS);
    });
  }
}
