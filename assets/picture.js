// Save a chart as it stands, zoomed or turned. Streamlit hides Plotly's own button with its table download.
window.riskcorePresses ??= new Set();
window.riskcoreSavePicture = (press, name, format) => {
  if (riskcorePresses.has(press)) return;
  riskcorePresses.add(press);
  const chart = document.querySelector(`.st-key-figure-${name.replace(/[^\w-]/g, "-")} .js-plotly-plot`);
  const { width, height } = chart.layout;
  // The page's font does not travel with a picture, so labels are laid out in one that every computer has.
  const font = { ...chart.layout.font, family: "Helvetica, Arial, sans-serif" };
  // 2,400 pixels fill the width of a printed page at 300 dots an inch.
  const scale = format === "png" ? Math.max(3, Math.ceil(2400 / width)) : 1;
  // The radars share one legend on the page, so a saved one needs its own.
  const legend = chart.layout.polar ? { showlegend: true } : {};
  Plotly.downloadImage(
    { data: chart.data, layout: { ...chart.layout, font, ...legend } },
    { format, width, height, scale, filename: name },
  );
};
