// In Present the arrow keys step through the meeting, unless a field or a slider is being worked by keyboard.
if (!window.riskcoreSteps) {
  window.riskcoreSteps = true;
  const button = (name) => document.querySelector(`.st-key-step-${name} button`);
  document.addEventListener("keydown", (event) => {
    const name = { ArrowLeft: "back", ArrowRight: "next" }[event.key];
    const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
    const busy = event.target.closest("input, textarea, [role=radio], [role=dialog], [role=grid]");
    if (name && !modified && !event.repeat && !busy) button(name)?.click();
  });
  // A slider or an option that was chosen with the mouse gives the keys back.
  document.addEventListener("pointerup", () => setTimeout(() => {
    const chosen = document.activeElement;
    if (button("next") && chosen.matches("[type=range], [type=radio], [type=checkbox], [role=radio]")) chosen.blur();
  }, 50), true);
}
