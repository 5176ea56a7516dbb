"""A private PulseAudio with a sink that goes nowhere: a sound card that keeps time and can be recorded."""

import os
import subprocess
import threading
import time
from contextlib import contextmanager

import numpy as np

RATE = 48_000


class NullSink:
    """A program started with `env` finds it as ALSA's default card.

    `stop` and `start` unplug and replug it. Keep `folder` short, as it holds a socket.
    """

    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self.socket, self.asoundrc = folder / "socket", folder / ".asoundrc"
        self.asoundrc.write_text("pcm.!default { type pulse }\nctl.!default { type pulse }\n")
        self.env = os.environ | {"PULSE_SERVER": f"unix:{self.socket}"}
        self.env |= dict.fromkeys(("HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"), str(folder))

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self.socket.unlink(missing_ok=True)
        command = ["pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no"]
        command += ["-L", f"module-null-sink sink_name=car rate={RATE} channels=1 norewinds=1"]
        command += ["-L", f"module-native-protocol-unix socket={self.socket} auth-anonymous=1"]
        self.process = subprocess.Popen(command, env=self.env, stderr=subprocess.DEVNULL)
        while not self.socket.exists():
            if self.process.poll() is not None:
                raise RuntimeError(f"this did not start: {' '.join(command)}")
            time.sleep(0.01)

    def stop(self):
        self.process.kill()
        self.process.wait()

    @contextmanager
    def recording(self):
        command = ["parec", "-d", "car.monitor", "--format=s16le", f"--rate={RATE}", "--channels=1"]
        command += ["--latency-msec=5", "--raw"]
        with subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE) as process:
            tape = Tape(process.stdout)
            try:
                yield tape
            finally:
                process.kill()
                tape.thread.join()


class Tape:
    """What the sink has played, in chunks of 5 ms, each with the `time.monotonic()` of its arrival."""

    def __init__(self, pipe):
        self.chunks = []
        self.thread = threading.Thread(target=self._read, args=[pipe])
        self.thread.start()

    def _read(self, pipe):
        while chunk := pipe.read(2 * RATE // 200):
            self.chunks.append((time.monotonic(), np.frombuffer(chunk, "<i2")))

    def wait_for(self, test=np.any, *, timeout_s=60):
        """Return when the first chunk from now on that passes `test` arrived. By default, any sound."""
        index, deadline_s = len(self.chunks), time.monotonic() + timeout_s
        while time.monotonic() < deadline_s:
            for arrival_s, samples in self.chunks[index:]:
                if test(samples / 32768):
                    return arrival_s
                index += 1
            time.sleep(0.02)
        raise TimeoutError("the sound never came")

    def between(self, start_s, end_s):
        return np.concatenate([samples for arrival_s, samples in self.chunks if start_s < arrival_s <= end_s])


def gaps(samples):
    """Return the start and length, in seconds, of each digital silence of a millisecond or more."""
    edges = np.flatnonzero(np.diff(samples == 0, prepend=False, append=False)).reshape(-1, 2) / RATE
    return [(start_s, end_s - start_s) for start_s, end_s in edges if end_s - start_s >= 0.001]
