// Copies whatever a page sends to its loudspeakers. The copy is made on the audio thread, and misses no sample.
const TAP = `registerProcessor("tap", class extends AudioWorkletProcessor {
  blocks = [];
  process([[left, right]]) {
    const samples = Float32Array.from({ length: 256 }, (_, n) => (n % 2 ? right : left)?.[n >> 1] ?? 0);
    if (this.blocks.push([currentTime, samples]) === 16) this.port.postMessage(this.blocks.splice(0));
    return true;
  }
})`;
const blocks = [], connect = AudioNode.prototype.connect;

window.ears = {
  between(fromS, toS) {
    if (!(blocks.at(-1)?.[0] >= toS)) return null;
    const wanted = blocks.filter(([at]) => at >= fromS && at < toS), all = new Float32Array(wanted.length * 256);
    wanted.forEach(([, samples], n) => all.set(samples, n * 256));
    return new Uint8Array(all.buffer).toBase64();
  },
};

AudioNode.prototype.connect = function (to, ...rest) {
  if (to instanceof AudioDestinationNode) {
    const context = (ears.context = this.context);
    ears.open = context.audioWorklet.addModule(URL.createObjectURL(new Blob([TAP], { type: "text/javascript" }))).then(() => {
      const tap = new AudioWorkletNode(context, "tap", { numberOfOutputs: 0, channelCount: 2, channelCountMode: "explicit" });
      tap.port.onmessage = ({ data }) => blocks.push(...data);
      connect.call(this, tap);
    });
  }
  return connect.call(this, to, ...rest);
};
