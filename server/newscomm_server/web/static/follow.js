// Marks the link in a pane that is being heard, and plays one that is clicked.
const PLACE = 'a[href^="#t="]';

export function follow(pane, audio, playFrom) {
  const timeOf = (link) => Number(link.hash.slice(3));
  const places = [...pane.querySelectorAll(PLACE)].map((link) => ({ link, at: timeOf(link) }));
  let current;

  function mark() {
    const link = places.findLast(({ at }) => at <= audio.currentTime + 0.01)?.link;
    if (link === current) return;
    current?.removeAttribute("aria-current");
    (current = link)?.setAttribute("aria-current", "true");
    // Someone reading ahead keeps their place.
    if (link && !pane.matches(":hover")) pane.scrollTop = link.offsetTop - pane.clientHeight / 3;
  }

  audio.addEventListener("timeupdate", mark);
  mark();
  pane.onclick = (event) => {
    const link = event.target.closest(PLACE);
    if (!link || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    playFrom(timeOf(link));
  };
}
