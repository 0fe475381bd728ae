"""A stream of 640x480 frames on two threads. STRATA_MODEL names another model than the shipped one."""

import subprocess

from accuracy.video import MODEL
from measure import Figure, seconds, timed
from support import command, environment
from video_support import SHOT_FRAMES, flight, picture_file

LAPS = 4


def measure(scratch):
    files = [picture_file(frame) for frame in flight(scratch / "video", SHOT_FRAMES, "640x480").frames]
    files = (files + files[::-1]) * (LAPS // 2)  # there and back, so that no frame is a cut
    folder = scratch / "frames"
    folder.mkdir()
    for index, file in enumerate(files):
        (folder / f"{index:06}.ppm").write_bytes(file)

    def stream():
        with subprocess.Popen(["cat", *sorted(folder.iterdir())], stdout=subprocess.PIPE) as source:
            words = command("strata", "depth", "-", "--write", "disparity", "-o", "-", *MODEL)
            settings = {"env": environment(threads=2), "stdin": source.stdout, "stdout": subprocess.DEVNULL}
            subprocess.run(words, check=True, **settings)

    ours = seconds(stream) / len(files)
    yield Figure("stream, 640x480, two threads: frames a second", 1 / ours, goal=50, ours=ours)
    photographs = "depth", folder, "--write", "npy", "-o", scratch / "frames-out", *MODEL
    single = timed("strata", *photographs, threads=2).seconds / len(files)
    name = "stream: time over that of single photographs"
    yield Figure(name, ours / single, 1.3, 1.1, True, ours=ours, peer=single)
