// Plays a story in place, from its start to its end. There is one audio element, so one story at a time.
const [audio, progress, problem] = ["audio", "progress", "#problem"].map((one) => document.querySelector(one));
let current, timer; // A story is chosen until it has ended, so that a pause keeps its place.

function choose(row) {
  release();
  current = { row, start: Number(row.dataset.start), end: Number(row.dataset.end) };
  row.ariaCurrent = "true";
  row.querySelector(".grow").append(progress, problem);
  problem.hidden = true;
  audio.src = `${row.dataset.audio}#t=${current.start}`;
}

function release() {
  audio.pause();
  show();
  current?.row.removeAttribute("aria-current");
  current = undefined;
  progress.hidden = true;
}

function show() {
  if (!current) return;
  current.row.querySelector("button").textContent = audio.paused ? "Play" : "Pause";
  progress.value = (audio.currentTime - current.start) / Math.max(current.end - current.start, 0.1);
  progress.hidden = false;
}

// Reports of the time come only four times a second, which would let the next story's first word through.
function watch() {
  clearTimeout(timer);
  if (!current) return audio.pause(); // A headset's button must not play on into the next story.
  show();
  const leftS = current.end - audio.currentTime;
  if (leftS < 0.02 || audio.ended) release();
  else if (!audio.paused) timer = setTimeout(watch, leftS * 1000);
}

audio.ontimeupdate = audio.onplay = audio.onpause = audio.onended = watch;
audio.onerror = () => {
  release();
  problem.hidden = false;
};
document.querySelector("main").onclick = ({ target }) => {
  const row = target.closest("button")?.closest(".telling");
  if (!row) return;
  if (row !== current?.row) choose(row);
  if (audio.paused) audio.play().catch(() => {}); // A failure is also an error event.
  else audio.pause();
};
