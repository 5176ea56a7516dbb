// The sound of three at once. Every change is scheduled on the audio clock, which runs true in a hidden tab
// and stands still in a pause.
const gainOf = (decibels) => 10 ** (decibels / 20);
const FORWARD = gainOf(10), RISEN = gainOf(6), TONE = 0.5;
// The most that one ear can get: its side forward, the centre risen, and both their tones. So nothing clips.
const HEADROOM = 1 / (FORWARD + TONE + (RISEN + TONE) * Math.SQRT1_2);
const HOLDS_S = [4, 20, Infinity]; // By the number of times asked. The last silences the others.
const RISE_S = 2, TONE_S = 0.15, TONE_HZ = 400;
const ATTACK_S = 0.02, DECAY_S = 1.5, FADED_S = 4 * DECAY_S; // The first two are time constants.

class Voice {
  #shape = { gain: 1, until: 0 };

  constructor(audio, pan, output) {
    const context = (this.context = output.context);
    this.level = new GainNode(context, { channelCount: 1, channelCountMode: "explicit" });
    this.place = new StereoPannerNode(context, { pan });
    context.createMediaElementSource(audio).connect(this.level).connect(this.place).connect(output);
  }

  // Go to a gain, stay, and decay to rest.
  hold(gain, seconds) {
    const now = this.context.currentTime, until = now + seconds;
    this.level.gain.cancelScheduledValues(now).setTargetAtTime(gain, now, ATTACK_S);
    if (until < Infinity) this.level.gain.setTargetAtTime(1, until, DECAY_S);
    this.#shape = { gain, until };
  }

  get pastHoldS() {
    return Math.max(this.context.currentTime - this.#shape.until, 0);
  }

  // From 0 in silence to 1 when forward.
  get share() {
    return (1 + (this.#shape.gain - 1) * Math.exp(-this.pastHoldS / DECAY_S)) / FORWARD;
  }

  tone() {
    const now = this.context.currentTime;
    const tone = new OscillatorNode(this.context, { frequency: TONE_HZ }), edges = new GainNode(this.context, { gain: 0 });
    edges.gain.setTargetAtTime(TONE, now, 0.004).setTargetAtTime(0, now + TONE_S, 0.004);
    tone.connect(edges).connect(this.place);
    tone.start(now);
    tone.stop(now + 2 * TONE_S);
  }
}

export class Mixer {
  context = new AudioContext();
  #output = new GainNode(this.context, { gain: HEADROOM });
  #voices = [];
  #asked = null;
  #times = 0;

  constructor() {
    this.#output.connect(this.context.destination);
  }

  add(audio, pan) {
    this.#voices.push(new Voice(audio, pan, this.#output));
    return this.#voices.at(-1);
  }

  // The voice that was asked for, until it has decayed.
  get forward() {
    return this.#asked?.pastHoldS < FADED_S ? this.#asked : null;
  }

  get holdS() {
    return this.forward ? HOLDS_S[this.#times - 1] : 0;
  }

  get alone() {
    return this.holdS === Infinity;
  }

  bringForward(voice) {
    this.#times = voice === this.forward ? Math.min(this.#times + 1, HOLDS_S.length) : 1;
    this.#asked = voice;
    const holdS = HOLDS_S[this.#times - 1];
    for (const one of this.#voices) {
      if (one === voice) one.hold(FORWARD, holdS);
      else one.hold(holdS === Infinity ? 0 : 1, Infinity);
    }
  }

  level() {
    this.#asked = null;
    for (const one of this.#voices) one.hold(1, Infinity);
  }

  announceStory(voice) {
    if (voice === this.forward || this.alone) return;
    voice.tone();
    voice.hold(RISEN, RISE_S);
  }
}
