// The address bar always holds the whole view, so that is what is copied.
if (!window.riskcoreCopyLink) {
  window.riskcoreCopyLink = true;
  document.addEventListener("click", async (event) => {
    const button = event.target.closest("button.copy-link");
    if (!button) return;
    try {
      await navigator.clipboard.writeText(location.href);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = "Copy link"), 2000);
    } catch {
      prompt("Copy this link", location.href);
    }
  });
}
