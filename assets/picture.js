// Save a chart as it stands, zoomed or turned. Streamlit hides Plotly's own button with its table download.
window.riskcorePresses ??= new Set();
// A chart that stands alone, in a font that every computer has. The radars share one legend on the page, so
// each gets its own, in room that is added below its labels.
window.riskcorePortable = (chart, width) => {
  const font = { ...chart.layout.font, family: "Helvetica, Arial, sans-serif" };
  const room = chart.layout.polar ? 5 * font.size : 0;
  const legend = room ? { showlegend: true, margin: { ...chart.layout.margin, b: chart.layout.margin.b + room } } : {};
  return [{ data: chart.data, layout: { ...chart.layout, font, ...legend } }, { width, height: chart._fullLayout.height + room }];
};
window.riskcoreSavePicture = (press, name, format) => {
  if (riskcorePresses.has(press)) return;
  riskcorePresses.add(press);
  const chart = document.querySelector(`.st-key-figure-${name.replace(/[^\w-]/g, "-")} .js-plotly-plot`);
  const [figure, size] = riskcorePortable(chart, chart._fullLayout.width);
  // 2,400 pixels fill the width of a printed page at 300 dots an inch.
  const scale = format === "png" ? Math.max(3, Math.ceil(2400 / size.width)) : 1;
  Plotly.downloadImage(figure, { format, ...size, scale, filename: name });
};
