// Scroll to a container once the page has been drawn, since the charts above it move it.
function riskcoreScroll(key, tries = 50) {
  const target = document.querySelector(`.st-key-${key}`);
  const drawn = document.querySelector('[data-test-script-state="notRunning"]');
  if (target && drawn) setTimeout(() => target.scrollIntoView({ behavior: "smooth" }), 300);
  else if (tries) setTimeout(() => riskcoreScroll(key, tries - 1), 200);
}
