// In Present the arrow keys, PageDown and PageUp step through the meeting, as a presenter's remote sends them.
if (!window.riskcoreSteps) {
  window.riskcoreSteps = true;
  const STEPS = { ArrowLeft: "back", ArrowUp: "back", PageUp: "back", ArrowRight: "next", ArrowDown: "next", PageDown: "next" };
  // Only these keep the arrows: what is being typed, an open list, and what was reached with the Tab key.
  const WORKED = ':is(input, textarea):not([aria-expanded="false"]), [role=radio], [role=listbox], [data-testid=stPopoverBody] *';
  const button = (name) => document.querySelector(`.st-key-step-${name} button`);
  addEventListener("keydown", (event) => {
    if (!button("next")) return;
    const [step, { target }] = [STEPS[event.key], event];
    if (event.key === "Enter" && target.matches(".st-key-slide .stTextInput input")) setTimeout(() => target.blur());
    const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
    if (!step || modified || (event.key.startsWith("Arrow") && target.matches(WORKED))) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) button(step).click();
  }, true);
  addEventListener("click", ({ target }) => {
    if (target.closest(".st-key-meeting-steps button")) document.querySelector(".stMain").scrollTo(0, 0);
  });
  // A slider or an option that was chosen with the mouse gives the keys back.
  addEventListener("pointerup", () => setTimeout(() => {
    const chosen = document.activeElement;
    if (button("next") && chosen.matches("[type=range], [type=radio], [type=checkbox], [role=radio]")) chosen.blur();
  }, 50), true);
}
