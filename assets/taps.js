// Plotly selects the point that was last hovered over, and swallows a touch, which hovers over nothing.
// Kept from Plotly, a tap arrives as a mouse that moves and then clicks, and a swipe scrolls the page.
if (!window.riskcoreTaps) {
  window.riskcoreTaps = true;
  const leaveToBrowser = (event) => event.target.closest(".js-plotly-plot .draglayer") && event.stopPropagation();
  document.addEventListener("touchstart", leaveToBrowser, { capture: true, passive: true });
}
