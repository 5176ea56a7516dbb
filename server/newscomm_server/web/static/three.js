// The page of three at once: its keys, and what it shows. The sound is mixer.js's.
import { Mixer } from "./mixer.js";
import { onShortcuts } from "./shortcuts.js";
import { clock } from "./timeline.js";

const page = document.getElementById("three");
const [play, level, status] = ["#play", "#level", "[role=status]"].map((one) => page.querySelector(one));
const NEW_FOR_S = 5;
const mixer = new Mixer();
const streams = [...page.querySelectorAll(".stream")].map((card) => {
  const audio = card.querySelector("audio");
  return { card, audio, voice: mixer.add(audio, Number(card.dataset.pan)), stories: [], story: undefined };
});
let playing = false;

const isLive = ({ audio }) => !audio.ended && !audio.error;

// Until the words give stories, there are the chapters, or the places that a coarse jump stops at.
async function loadStories(stream) {
  const { stories = [], chapters, points } = await (await fetch(stream.card.dataset.structure)).json();
  const starts = chapters.length ? chapters : points.filter(([, salience]) => salience >= page.dataset.threshold).map(([at]) => [at, ""]);
  stream.stories = stories.length ? stories : starts.map(([start_s, headline]) => ({ start_s, headline }));
  stream.story = storyOf(stream);
}

function storyOf({ stories, audio }) {
  return stories.findLast(({ start_s }) => start_s <= audio.currentTime);
}

function followStories(stream) {
  const before = stream.story;
  stream.story = storyOf(stream);
  if (playing && stream.story !== before && stream.story?.start_s > 0) mixer.announceStory(stream.voice);
}

function setPlaying(wanted) {
  if (wanted && !streams.some(isLive)) for (const { audio } of streams) audio.currentTime = 0;
  playing = wanted && streams.some(({ audio }) => !audio.error);
  if (playing) mixer.context.resume();
  else mixer.context.suspend();
  for (const { audio } of streams.filter(isLive)) {
    if (playing) audio.play().catch(() => {}); // A failure is also an error event.
    else audio.pause();
  }
  show();
}

function bringForward(stream) {
  if (!isLive(stream)) return;
  mixer.bringForward(stream.voice);
  setPlaying(true);
}

function leave(stream) {
  if (mixer.forward === stream.voice) mixer.level();
  if (!streams.some(isLive)) setPlaying(false);
  show();
}

function stateOf({ audio, voice }) {
  if (audio.error) return "";
  if (audio.ended) return "Ended";
  if (mixer.alone && voice !== mixer.forward) return "Silenced";
  return playing && audio.readyState < audio.HAVE_FUTURE_DATA ? "Loading" : "";
}

// A screen reader speaks a status whenever it is written, so only changes are.
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function show() {
  for (const stream of streams) {
    const { card, audio, voice, story } = stream;
    const part = (selector) => card.querySelector(selector);
    card.classList.toggle("forward", voice === mixer.forward);
    card.classList.toggle("new", story?.start_s > 0 && isLive(stream) && audio.currentTime - story.start_s < NEW_FOR_S);
    part("button").ariaDisabled = !isLive(stream);
    part("progress").value = isLive(stream) ? voice.share : 0;
    part("[role=alert]").hidden = !audio.error;
    part("a").hash = `t=${story?.start_s ?? 0}`;
    write(part(".headline"), story?.headline ?? "");
    write(part(".state"), stateOf(stream));
    write(part(".time"), clock(audio.currentTime));
  }
  const place = streams.find(({ voice }) => voice === mixer.forward)?.card.dataset.place;
  write(status, !place ? "" : mixer.alone ? `Only the ${place.toLowerCase()}` : `${place} forward for ${mixer.holdS} seconds`);
  write(play, playing ? "Pause" : !streams.some(isLive) && streams.some(({ audio }) => audio.ended) ? "Play again" : "Play");
  level.ariaDisabled = !place;
  level.classList.toggle("main", mixer.alone);
}

for (const stream of streams) {
  const { card, audio } = stream;
  card.onclick = (event) => event.target.closest("a") || bringForward(stream);
  card.onmousedown = (event) => event.preventDefault(); // It takes no focus, so Space still pauses.
  audio.ontimeupdate = () => (followStories(stream), show());
  audio.onwaiting = show;
  audio.onended = audio.onerror = () => leave(stream);
  // A headset's button or a phone call may start or stop only one of them.
  audio.onplay = audio.onpause = () => isLive(stream) && audio.paused === playing && setPlaying(!playing);
}
play.onclick = () => setPlaying(!playing);
level.onclick = () => (mixer.level(), show());
level.onmousedown = (event) => event.preventDefault();
onShortcuts(page);

await Promise.allSettled(streams.map(loadStories)); // One without its stories still plays.
show();
page.dataset.ready = "";
