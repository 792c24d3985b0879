// Streamlit adds a step to the browser's history for every setting. Back should leave the page instead.
if (!window.riskcoreHistory) {
  window.riskcoreHistory = true;
  const push = history.pushState.bind(history);
  const place = (address) => `${address.pathname} ${address.searchParams.get("study")}`;
  history.pushState = (state, title, url) =>
    place(new URL(url, location.href)) === place(new URL(location.href))
      ? history.replaceState(state, title, url)
      : push(state, title, url);
}
