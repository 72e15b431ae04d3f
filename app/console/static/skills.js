// data-narrows="ID" on a box: typing hides the choices in ID that do not match. Ticked ones stay.

for (const box of document.querySelectorAll("[data-narrows]")) {
  const choices = document.getElementById(box.dataset.narrows).querySelectorAll("label");
  box.hidden = false;
  box.addEventListener("input", () => {
    const wanted = box.value.trim().toLowerCase();
    for (const choice of choices) {
      choice.hidden = !choice.control.checked && !choice.textContent.toLowerCase().includes(wanted);
    }
  });
  box.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
}
