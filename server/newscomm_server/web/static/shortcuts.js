// Makes each key in a button's aria-keyshortcuts press it.
export function onShortcuts(part, { repeats = false } = {}) {
  document.onkeydown = (event) => {
    const key = { " ": "Space", "=": "+" }[event.key] ?? event.key;
    const taken = event.target.closest(key === "Space" ? "input, select, button, summary" : "input, select");
    const button = [...part.querySelectorAll("[aria-keyshortcuts]")].find((one) => one.getAttribute("aria-keyshortcuts").split(" ").includes(key));
    if (!button || taken || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (repeats || !event.repeat) button.click();
  };
}
