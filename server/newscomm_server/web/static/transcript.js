// Marks the sentence being heard, and plays one that is clicked.
export function followTranscript(audio, playFrom) {
  const pane = document.querySelector(".transcript");
  if (!pane) return;
  const sentences = [...pane.querySelectorAll("a")].map((link) => ({ link, at: Number(link.hash.slice(3)) }));
  let current;

  function mark() {
    const link = sentences.findLast(({ at }) => at <= audio.currentTime + 0.01)?.link;
    if (link === current) return;
    current?.removeAttribute("aria-current");
    (current = link)?.setAttribute("aria-current", "true");
    // Someone reading ahead keeps their place.
    if (link && !pane.matches(":hover")) pane.scrollTop = link.offsetTop - pane.clientHeight / 3;
  }

  audio.addEventListener("timeupdate", mark);
  pane.onclick = (event) => {
    if (!event.target.hash || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    playFrom(Number(event.target.hash.slice(3)));
  };
}
