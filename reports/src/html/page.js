"use strict";

/** Shows what belongs to one stop in a finding's list of steps, and moves each timeline's clock there. */
function show(stepper, stop) {
  for (const part of stepper.querySelectorAll("[data-from]")) {
    part.hidden = stop < Number(part.dataset.from) || stop >= Number(part.dataset.to);
  }
  for (const clock of stepper.querySelectorAll(":not([hidden]) > .now")) {
    clock.closest(".timeline").style.setProperty("--now", clock.dataset.now);
  }
}

/** Scrolls the list alone, and not the page. */
function revealChosenStep(stepper) {
  const row = stepper.querySelector("input:checked").parentElement;
  row.parentElement.scrollTop = row.offsetTop - row.parentElement.clientHeight / 2;
}

for (const stepper of document.querySelectorAll(".stepper")) {
  const steps = [...stepper.querySelectorAll(".steps input")];
  stepper.addEventListener("change", (event) => show(stepper, Number(event.target.value)));
  // The arrow keys are the browser's own.
  stepper.querySelector(".steps").addEventListener("keydown", (event) => {
    const step = { Home: steps[0], End: steps.at(-1) }[event.key];
    if (step) {
      event.preventDefault();
      step.focus();
      step.click();
    }
  });
  stepper.closest("details").addEventListener("toggle", () => revealChosenStep(stepper));
  revealChosenStep(stepper);
}

/** A link to a finding unfolds it. */
function unfoldLinkedFinding() {
  document.getElementById(location.hash.slice(1))?.closest("details")?.setAttribute("open", "");
}

addEventListener("hashchange", unfoldLinkedFinding);
unfoldLinkedFinding();

/** Where the browser gives a page no clipboard, the text is left selected. */
for (const button of document.querySelectorAll(".copy")) {
  button.addEventListener("click", async () => {
    const text = button.nextElementSibling;
    getSelection().selectAllChildren(text);
    try {
      await navigator.clipboard.writeText(text.textContent + "\n");
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected";
    }
  });
}

/** Paper cannot be unfolded, so it gets every new finding whole. */
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll(".card.new:not([open])");
  folded.forEach((card) => (card.open = true));
  addEventListener("afterprint", () => folded.forEach((card) => (card.open = false)), { once: true });
});
