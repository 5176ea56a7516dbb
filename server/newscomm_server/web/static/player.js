// The recording page's sound and keys. The server decides where a jump lands.
import { follow } from "./follow.js";
import { onShortcuts } from "./shortcuts.js";
import { Timeline, clock } from "./timeline.js";

const card = document.getElementById("player");
const [audio, view, play, speed, problem] = ["audio", ".timeline", "#play", "#speed", "[role=alert]"].map((one) => card.querySelector(one));
const listenings = Object.values(JSON.parse(card.dataset.listenings));
const thresholds = JSON.parse(card.dataset.thresholds);
const structure = { stories: [], ...(await (await fetch(card.dataset.structure)).json()) }; // Older ones lack the key.
const timeline = new Timeline(view, structure, listenings, thresholds);
let landing = { at: 0, back: false };
let presses = Promise.resolve();

function complain(text) {
  Object.assign(problem, { textContent: text, hidden: false });
}

function seek(at, back = false) {
  landing = { at, back };
  audio.currentTime = at;
  showPosition();
}

function playFrom(at) {
  seek(at);
  audio.play().catch(() => {}); // A browser may want a press first.
}

function showPosition() {
  const text = `${clock(audio.currentTime)} of ${clock(structure.duration_s)}`;
  document.getElementById("clock").textContent = text;
  Object.assign(view, { ariaValueMax: structure.duration_s, ariaValueNow: audio.currentTime });
  // A screen reader would talk over the recording.
  if (audio.paused || audio.seeking) view.ariaValueText = text;
  timeline.moveTo(audio.currentTime);
}

// Quick presses add up, so each waits for the one before.
function jump(address) {
  presses = presses.then(async () => {
    const url = new URL(address, location);
    const query = { at: audio.currentTime, landed: landing.at, speed: audio.playbackRate, ...(landing.back && { again: 1 }) };
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
    seek((await (await fetch(url)).json()).time_s, url.pathname.endsWith("back"));
  }).catch(() => complain("The server is not answering."));
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function placeButton([at, name = ""]) {
  return element("button", { onclick: () => playFrom(at) }, `${clock(at)} `, element("bdi", {}, name));
}

// Until the words give headlines, there are only the places that a coarse jump stops at.
function listStories() {
  const section = document.getElementById("stories");
  const links = [...section.querySelector("template").content.children];
  const row = ({ start_s, headline }) =>
    element("li", {}, element("a", { href: `#t=${start_s}` },
      element("span", { className: "time" }, clock(start_s)), element("span", { className: "grow", dir: "auto" }, headline)),
      ...links.filter((one) => Math.abs(one.dataset.start - start_s) < 0.01));
  section.querySelector("ol").append(...structure.stories.map(row));
  if (!structure.stories.length) {
    const starts = structure.points.filter(([, salience]) => salience >= thresholds.coarse).map(([at]) => [at]);
    if (structure.chapters.length) return;
    section.querySelector(".places").append(...[[0], ...starts.filter(([at]) => at > 0)].map(placeButton));
    section.querySelector("small").hidden = false;
  }
  section.hidden = false;
}

function listPlaces() {
  const bookmarks = listenings.flatMap((one) => one.bookmarks_s).map((at) => [at, "Bookmark"]);
  const places = [...structure.chapters, ...bookmarks].sort((a, b) => a[0] - b[0]);
  document.querySelector("#places .places").append(...places.map(placeButton));
  document.getElementById("places").hidden = !places.length;
}

function followAddress() {
  const at = Number(location.hash.match(/^#t=([\d.]+)$/)?.[1]);
  if (at >= 0) playFrom(at);
}

for (const button of card.querySelectorAll("[data-jump]")) button.onclick = () => jump(button.dataset.jump);
for (const button of card.querySelectorAll("[data-zoom]")) button.onclick = () => timeline.zoom(Number(button.dataset.zoom));
play.onclick = () => (audio.paused ? audio.play() : audio.pause());
audio.onplay = audio.onpause = () => (play.textContent = audio.paused ? "Play" : "Pause");
audio.ontimeupdate = showPosition;
audio.onerror = () => complain("This browser cannot play the recording. It needs Ogg Opus.");
speed.oninput = () => (speed.nextElementSibling.value = `${(audio.playbackRate = Number(speed.value)).toFixed(2)}×`);
timeline.canvas.onclick = (event) => playFrom(timeline.timeAt(event));
view.onwheel = (event) => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  timeline.zoom(2 ** (-event.deltaY / 200), timeline.timeAt(event));
};
onShortcuts(card, { repeats: true });
window.onhashchange = followAddress;

speed.oninput();
showPosition();
listStories();
listPlaces();
for (const pane of document.querySelectorAll(".stories, .transcript")) follow(pane, audio, playFrom);
followAddress();
card.dataset.ready = "";
