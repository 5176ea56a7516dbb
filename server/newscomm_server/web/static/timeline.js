// A recording's structure, drawn in lanes. The canvas is only as wide as the view; a wide spacer scrolls under it.
const LANE = 22, AXIS = 20, LABELS = 76, MOST_VOICES = 8, MOST_PIXELS_A_SECOND = 80, WIDEST = 8e6;
const HUES = [175, 28, 255, 330, 95, 205, 50, 290];
const STEPS_S = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 43200];

export function clock(seconds) {
  const [hours, minutes, rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const two = (number) => String(number).padStart(2, "0");
  return hours ? `${hours}:${two(minutes)}:${two(rest)}` : `${minutes}:${two(rest)}`;
}

// A lane's marks are [start, end, height], where the height is a share of the lane's.
function lanesOf(structure, listenings, thresholds) {
  const voices = new Map();
  for (const [start, end, name] of structure.turns) {
    if (!voices.has(name)) voices.set(name, { name, marks: [], talk: 0 });
    voices.get(name).marks.push([start, end]);
    voices.get(name).talk += end - start;
  }
  const byTalk = [...voices.values()].sort((a, b) => b.talk - a.talk);
  const own = byTalk.slice(0, MOST_VOICES).sort((a, b) => a.marks[0][0] - b.marks[0][0]);
  const points = (least, most, height) =>
    structure.points.filter(([, salience]) => salience >= least && salience < most).map(([at]) => [at, at, height]);
  const titled = (starts) => starts.map(([at, title], n) => [at, starts[n + 1]?.[0] ?? structure.duration_s, 1, title]);
  const stories = titled(structure.stories.map(({ start_s, headline }) => [start_s, headline]));
  return [
    { name: "Chapters", colour: "--line", marks: titled(structure.chapters) },
    { name: "Stories", colour: "--accent", ink: "--on-accent", marks: stories },
    { name: "Stories", colour: "--accent", marks: stories.length ? [] : points(thresholds.coarse, 2, 1), least: 3 },
    { name: "Sentences", colour: "--quiet", marks: points(thresholds.fine, 2, 0.6) },
    ...own.map(({ name, marks }, n) => ({ name: name.replace("S", "Voice "), marks, colour: `hsl(${HUES[n]} 55% 48%)` })),
    { name: "Others", colour: "--quiet", marks: byTalk.slice(MOST_VOICES).flatMap((voice) => voice.marks) },
    { name: "Pauses", colour: "--quiet", marks: structure.pauses.map(([start, end]) => [start, end, 0.4]), least: 0.3 },
    { name: "Heard", colour: "--accent", marks: listenings.flatMap((one) => one.heard).map(([a, b]) => [a, b, 0.4]) },
    { name: "Bookmarks", colour: "--mark", marks: listenings.flatMap((one) => one.bookmarks_s).map((at) => [at, at]), least: 4 },
  ].filter((lane) => lane.marks.length);
}

function fitted(pen, text, room) {
  const letters = [...text];
  letters.splice(Math.max(room / 4, 0));
  while (letters.length && pen.measureText(letters.join("")).width > room) letters.splice(letters.length * 0.9);
  return letters.join("");
}

export class Timeline {
  constructor(view, structure, listenings, thresholds) {
    Object.assign(this, { view, duration: structure.duration_s, scale: 1, position: 0 });
    this.canvas = view.querySelector("canvas");
    this.lanes = lanesOf(structure, listenings, thresholds);
    view.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.zoom(1)).observe(view);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
    this.zoom(1);
  }

  get perSecond() {
    return ((this.view.clientWidth - LABELS) * this.scale) / this.duration;
  }

  xOf(seconds) {
    return LABELS + seconds * this.perSecond - this.view.scrollLeft;
  }

  timeAt(event) {
    const x = event.clientX - this.view.getBoundingClientRect().left;
    return Math.min((Math.max(x - LABELS, 0) + this.view.scrollLeft) / this.perSecond, this.duration);
  }

  // The time `around` stays where it is on the screen.
  zoom(factor, around = this.position) {
    const width = this.view.clientWidth - LABELS, x = this.xOf(around);
    const most = Math.min(MOST_PIXELS_A_SECOND * this.duration, WIDEST) / width;
    this.scale = Math.max(Math.min(this.scale * factor, most), 1);
    this.view.firstElementChild.style.width = `${LABELS + width * this.scale}px`;
    this.view.scrollLeft += this.xOf(around) - x;
    this.draw();
  }

  // Follow the position off the edge, unless the person has scrolled away from it while it plays.
  moveTo(seconds) {
    const inView = (at) => this.xOf(at) >= LABELS && this.xOf(at) <= this.view.clientWidth;
    const follow = inView(this.position) || Math.abs(seconds - this.position) > 1;
    this.position = seconds;
    if (follow && !inView(seconds)) this.view.scrollLeft = seconds * this.perSecond - 40;
    this.draw();
  }

  draw() {
    const width = this.view.clientWidth, height = AXIS + LANE * Math.max(this.lanes.length, 1);
    const ratio = devicePixelRatio, style = getComputedStyle(this.view);
    const colour = (name) => (name.startsWith("--") ? style.getPropertyValue(name) : name);
    Object.assign(this.canvas, { width: width * ratio, height: height * ratio });
    Object.assign(this.canvas.style, { width: `${width}px`, height: `${height}px` });
    const pen = Object.assign(this.canvas.getContext("2d"), { font: "11px system-ui", textBaseline: "middle" });
    pen.scale(ratio, ratio);
    const perSecond = this.perSecond, origin = this.xOf(0);

    const step = STEPS_S.find((one) => one * perSecond > 64) ?? STEPS_S.at(-1);
    for (let at = Math.floor(-origin / perSecond / step + 1e-9) * step; origin + at * perSecond < width; at += step) {
      if (at < 0) continue;
      pen.fillStyle = colour("--line");
      pen.fillRect(origin + at * perSecond, 0, 1, height);
      pen.fillStyle = colour("--quiet");
      pen.fillText(clock(at), origin + at * perSecond + 4, AXIS / 2 - 2);
    }
    this.lanes.forEach((lane, row) => {
      const middle = AXIS + (row + 0.5) * LANE, fill = colour(lane.colour);
      let drawnTo = -Infinity;
      pen.fillStyle = fill;
      for (const [start, end, share = 1, title] of lane.marks) {
        const left = Math.max(origin + start * perSecond, 0), right = origin + end * perSecond;
        // Ten hours hold far more marks than pixels.
        if (right < 0 || left > width || (right - left < 1 && left >= drawnTo - 1 && left < drawnTo + 1)) continue;
        const length = Math.max(Math.min(right, width) - left - (title === undefined ? 0 : 2), lane.least ?? 1);
        pen.fillRect(left, middle - (share * (LANE - 6)) / 2, length, share * (LANE - 6));
        drawnTo = left + length;
        if (title && length > 30) {
          const x = Math.max(left, LABELS) + 4;
          pen.fillStyle = colour(lane.ink ?? "--text");
          pen.fillText(fitted(pen, title, drawnTo - x - 2), x, middle);
          pen.fillStyle = fill;
        }
      }
    });
    pen.fillStyle = colour("--text");
    pen.fillRect(origin + this.position * perSecond, 0, 2, height);
    pen.fillStyle = colour("--card");
    pen.fillRect(0, 0, LABELS, height);
    pen.fillStyle = colour("--quiet");
    this.lanes.forEach((lane, row) => pen.fillText(lane.name, 0, AXIS + (row + 0.5) * LANE));
  }
}
