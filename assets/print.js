// Print a paper that the server has sent, from a frame that nobody sees and that goes once it is printed.
window.riskcorePrint ??= (press, content) => {
  if (riskcorePresses.has(press)) return;
  riskcorePresses.add(press);
  document.getElementById("paper")?.remove();
  const srcdoc = new TextDecoder().decode(Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0)));
  const frame = Object.assign(document.createElement("iframe"), { id: "paper", srcdoc, inert: true });
  frame.style.cssText = "position: fixed; left: -9999px; width: 210mm; height: 297mm; border: 0";
  frame.onload = () => {
    frame.contentWindow.onafterprint = () => setTimeout(() => frame.remove(), 1000);
    frame.contentWindow.print();
  };
  document.body.append(frame);
};
