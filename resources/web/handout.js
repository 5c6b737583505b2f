// Shows one step at a time. Without scripts, and in print, all the steps follow one another.
const steps = [...document.querySelectorAll("section")];
const [back, slider, forward] = ["back", "slider", "forward"].map((id) => document.getElementById(id));
const items = document.getElementById("items"); // of a lecture
let at = 0;

function show(wanted) {
  at = Math.max(0, Math.min(steps.length - 1, wanted));
  steps.forEach((step, i) => step.classList.toggle("away", i !== at));
  slider.value = at;
  if (items) items.value = steps[at].dataset.item;
  back.setAttribute("aria-disabled", at === 0);
  forward.setAttribute("aria-disabled", at === steps.length - 1);
}

back.addEventListener("click", () => show(at - 1));
forward.addEventListener("click", () => show(at + 1));
slider.addEventListener("input", () => show(Number(slider.value)));
items?.addEventListener("change", () => show(steps.findIndex((step) => step.dataset.item === items.value)));
document.addEventListener("keydown", (event) => {
  const keys = { ArrowLeft: at - 1, PageUp: at - 1, ArrowRight: at + 1, PageDown: at + 1, Home: 0, End: Infinity };
  if (event.key in keys && !(event.altKey || event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    show(keys[event.key]);
  }
});
slider.max = steps.length - 1;
document.querySelector("nav").hidden = false;
show(steps.findIndex((step) => `#${step.id}` === location.hash));
