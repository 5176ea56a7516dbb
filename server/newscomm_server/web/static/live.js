// Keep the parts marked data-live up to date, without disturbing the one that has the focus.
async function refresh() {
  try {
    if (document.hidden) return;
    const fresh = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
    for (const part of document.querySelectorAll("[data-live]")) {
      const next = fresh.getElementById(part.id);
      if (next && !next.isEqualNode(part) && !part.contains(document.activeElement)) part.replaceWith(next);
    }
  } catch {
    document.getElementById("totals").textContent = "The server is not answering.";
  } finally {
    setTimeout(refresh, 2000);
  }
}
setTimeout(refresh, 2000);
