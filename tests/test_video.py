"""`strata depth -`, and the library's stream. tests/unit/test_steady.c has the steadying itself."""

import io
import os
import re
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image
from support import BUILD, ROOT, command, environment, run
from video_support import SHOT_FRAMES, each_alone, flight, picture_file, pipe, scale_changes, streamed

WIDTH, HEIGHT = 128, 96
PGM_HEADER = f"P5\n{WIDTH} {HEIGHT}\n65535\n".encode()
PGM_BYTES = len(PGM_HEADER) + 2 * WIDTH * HEIGHT
GUIDE = (ROOT / "docs/video.md").read_text()
needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    """The last eight frames of a shot, and the first four of the next."""
    whole = flight(tmp_path_factory.mktemp("video") / "flight", SHOT_FRAMES + 4, f"{WIDTH}x{HEIGHT}")
    return type(whole)(whole.frames[-12:], whole.depth[-12:], whole.moving[-12:])


@pytest.fixture(scope="module")
def tiny(tiny_model):
    return "-m", tiny_model


def disparities(data):
    assert len(data) % PGM_BYTES == 0
    return [np.array(Image.open(io.BytesIO(data[at:]))) for at in range(0, len(data), PGM_BYTES)]


def test_a_shot_shares_a_camera_and_a_cut_starts_afresh(video, tiny, tmp_path):
    maps, answers = streamed(video.frames, tmp_path / "stream", *tiny)
    alone, singles = each_alone(video.frames, tmp_path / "alone", *tiny)
    assert [(answer["frame"], answer["shot"]) for answer in answers] == [(i, i // 8) for i in range(12)]
    assert [answer["camera"] for answer in answers] == [singles[0]["camera"]] * 8 + [singles[8]["camera"]] * 4
    assert singles[0]["camera"] != singles[7]["camera"]
    assert [i for i in range(12) if np.array_equal(maps[i], alone[i])] == [0, 8]


def test_a_flickering_model_is_steadied(video, tmp_path):
    maps, _ = streamed(video.frames[:8], tmp_path / "stream", "-m", "light")
    alone, _ = each_alone(video.frames[:8], tmp_path / "alone", "-m", "light")
    assert max(scale_changes(maps, video.depth[:8])) < 0.02 < max(scale_changes(alone, video.depth[:8]))


def test_a_fade_from_black_leaves_nothing_behind(video, tiny, tmp_path):
    maps, answers = streamed([0 * video.frames[0]] * 2 + video.frames[:2], tmp_path / "fade", *tiny)
    plain, expected = streamed(video.frames[:2], tmp_path / "plain", *tiny)
    assert np.array_equal(maps[2:], plain) and answers[3]["camera"] == expected[1]["camera"]


def test_the_user_s_camera_and_anchor_stand(video, tiny, tmp_path):
    maps, answers = streamed(video.frames[:3], tmp_path, *tiny, "--focal", 99, "--anchor", "60,90,7")
    assert {answer["camera"]["fx"] for answer in answers} == {99}
    assert [depth[90, 60] for depth in maps] == pytest.approx([7] * 3, rel=0.01)


def test_a_frame_of_another_size_begins_a_shot(video, tiny, tmp_path):
    maps, answers = streamed([video.frames[0], video.frames[0][:1, :1], video.frames[0]], tmp_path, *tiny)
    assert [answer["shot"] for answer in answers] == [0, 1, 2] and maps[1].shape == (1, 1)


def test_the_disparity_s_range_holds_steady(video, tmp_path):
    frames, light = video.frames[:8], ("-m", "light")
    maps, _ = streamed(frames, tmp_path, *light)
    lines = []
    for depth, levels in zip(maps, disparities(pipe(frames, "-o", "-", *light).stdout), strict=True):
        inside = (levels > 0) & (levels < 65535)
        assert inside.mean() > 0.5
        lines.append(np.polyval(np.polyfit(levels[inside], 1 / depth[inside], 1), [0, 65535]))
    assert abs(np.diff(lines, axis=0)).max() < 0.011 * np.ptp(lines)
    fixed = disparities(pipe(frames, "-o", "-", "--range", "1,50", *light).stdout)
    assert abs(fixed - 65535 * np.clip((1 / np.array(maps) - 0.02) / 0.98, 0, 1)).max() < 0.6


def plain_ppm(frame):
    return f"P3 {WIDTH} {HEIGHT} 255\n{' '.join(map(str, frame.ravel()))}\n".encode()


def test_formats_and_threads_change_nothing(video, tiny):
    expected = pipe(video.frames, "-o", "-", *tiny, threads=1).stdout
    assert len(expected) == 12 * PGM_BYTES
    writers = picture_file, plain_ppm, lambda frame: picture_file(frame, "PNG")
    mixed = b"".join(writers[index % 3](frame) for index, frame in enumerate(video.frames))
    assert pipe(mixed, "-o", "-", *tiny, threads=5).stdout == expected


def test_jpegs_end_where_they_should(video, tiny):
    thumbnail = picture_file(video.frames[0][:8, :8], "JPEG")
    files = [
        picture_file(f, "JPEG", progressive=i % 2, subsampling=0) for i, f in enumerate(video.frames[:4])
    ]
    segment = b"\xff\xe5" + (len(thumbnail) + 2).to_bytes(2, "big") + thumbnail
    padded = b"".join(file[:2] + segment + file[2:] + bytes(5) for file in files)
    answers = [pipe(data, "-o", "-", *tiny).stdout for data in (padded, b"".join(files))]
    assert answers[0] == answers[1] and len(answers[0]) == 4 * PGM_BYTES


def start(*options):
    words = command("strata", "depth", "-", *options)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(["timeout", "120", *words], env=environment(threads=3), **pipes)


@pytest.mark.parametrize("kind", ["PPM", "PNG", "JPEG"])
def test_each_frame_is_answered_before_the_next_comes(video, tiny, kind):
    random = np.random.default_rng(0)
    with start("-o", "-", *tiny) as process:
        for frame in video.frames[:3]:
            file = picture_file(frame, kind)
            for piece in np.split(np.frombuffer(file, np.uint8), [1, 9, random.integers(10, 500), -1]):
                process.stdin.write(piece.tobytes())
                process.stdin.flush()
            assert process.stdout.read(PGM_BYTES).startswith(PGM_HEADER)
        assert process.communicate()[0] == b"" and process.returncode == 0


def test_a_fault_ends_the_run_though_the_pipe_stays_open(tiny):
    with start("-o", "-", *tiny) as process:
        process.stdin.write(b"P5 1 1 7\n\xff")
        process.stdin.flush()
        assert process.wait() == 1 and b"frame 0" in process.stderr.read()


def test_memory_does_not_grow_with_the_frames(video, model_of):
    def megabytes(count):
        words = command("strata", "depth", "-", "-o", "-", "-m", model_of("depth", "--method", "mean"))
        data = picture_file(video.frames[0]) * count
        settings = environment(threads=2) | {"ASAN_OPTIONS": "quarantine_size_mb=0"}
        done = subprocess.run(["time", "-f", "%M", *words], input=data, env=settings, capture_output=True)
        assert len(done.stdout) == count * PGM_BYTES
        return int(done.stderr.split()[-1]) / 1e3

    assert megabytes(300) < megabytes(20) + 4  # the input grows by 10


@pytest.mark.parametrize(
    ("tail", "cause"),
    [
        (lambda frame: picture_file(frame)[:-1], "cut short"),
        (lambda frame: picture_file(frame, "PNG")[:-200], ""),
        (lambda frame: picture_file(frame, "JPEG")[:-200], ""),
        (lambda frame: picture_file(frame, "JPEG")[:-200] + picture_file(frame, "JPEG"), "cut short"),
        (lambda frame: picture_file(frame, "BMP"), "is BMP"),
        (lambda frame: b"P6 60000 60000 255\n", "60000"),
        (lambda frame: b"\0\0\0\x18ftypisom\0\0\0\0", ""),
    ],
)
def test_frames_before_a_fault_are_answered(video, tiny, tail, cause):
    done = pipe(picture_file(video.frames[0]) * 2 + tail(video.frames[0]), "-o", "-", *tiny, status=1)
    assert len(done.stdout) == 2 * PGM_BYTES
    assert re.fullmatch(f"strata: standard input: frame 2: .*{cause}.*\n", done.stderr.decode())


def test_refusals(tiny, tmp_path):
    assert b"holds no picture" in pipe(b"", "-o", "-", *tiny, status=1).stderr
    for name in "a.png", "a.mp4":
        assert b"-o -" in pipe(b"", "-o", tmp_path / name, *tiny, status=2).stderr
    assert b"only INPUT" in pipe(b"", "a.jpg", "-o", tmp_path, *tiny, status=2).stderr
    assert "strata depth" in run("strata", "edges", "-", "-o", tmp_path, status=2).stderr
    assert not list(tmp_path.iterdir())


@pytest.fixture
def clip(video, tmp_path):
    words = "ffmpeg -v error -f image2pipe -c:v ppm -i - -crf 10 -pix_fmt yuv420p".split()
    subprocess.run([*words, tmp_path / "in.mp4"], input=b"".join(map(picture_file, video.frames)), check=True)
    return tmp_path / "in.mp4"


def grey_frames(path):
    data = subprocess.check_output(
        ["ffmpeg", "-v", "error", "-i", path, *"-f rawvideo -pix_fmt gray -".split()]
    )
    return np.frombuffer(data, np.uint8).reshape(-1, HEIGHT, WIDTH)


@needs_ffmpeg
def test_the_pipes_of_the_guide_and_of_a_video_s_refusal(clip, tiny_model):
    refusal = run("strata", "depth", clip, "-o", clip.parent / "out", "-m", tiny_model, status=1).stderr
    assert "is a video" in refusal and b"is a video" in pipe(clip.read_bytes(), "-o", "-", status=1).stderr
    settings = environment() | {"PATH": f"{BUILD}:{os.environ['PATH']}"}

    def shell(line):
        line = line.replace("strata depth -", f"strata depth - -m {tiny_model}")
        words = ["bash", "-o", "pipefail", "-c", line]
        subprocess.run(words, cwd=clip.parent, env=settings, stdin=subprocess.DEVNULL, check=True)

    shell(refusal.split("`")[1].replace("VIDEO", "in.mp4"))
    pictures = sorted(clip.parent.glob("out/frame-*.pred.depth.disparity.png"))
    shell(re.search(r"^    (ffmpeg -i in.mp4 .*?out.mp4)$", GUIDE, re.MULTILINE | re.DOTALL)[1])
    levels = np.array([np.array(Image.open(path)) for path in pictures]) / 257
    assert len(levels) == 12 and abs(grey_frames(clip.parent / "out.mp4") - levels).mean() < 4


@needs_ffmpeg
@pytest.mark.skipif(
    not os.path.exists("/usr/include/opencv4/opencv2/videoio.hpp"), reason="needs OpenCV's headers"
)
def test_the_guide_s_opencv_loop(clip, tiny_model, tmp_path):
    (tmp_path / "loop.cpp").write_text(GUIDE.split("```cpp\n")[1].split("```")[0])
    line = re.search(r"^    (c\+\+ .*)", GUIDE, re.MULTILINE)[1]
    own = re.search(r"^CFLAGS = (.*)", (BUILD / "Makefile").read_text(), re.MULTILINE)[1]
    sanitizers = re.findall(r"-fsanitize=\S+", own)
    flags = f"-I{ROOT}/src/api -L{BUILD}/.libs -Wl,-rpath,{BUILD}/.libs -lstrata {' '.join(sanitizers)}"
    words = re.sub(r"\$\(pkg-config.*?\)", flags, line).split()
    subprocess.run([*words, "-Wall", "-Werror"], cwd=tmp_path, check=True)
    settings = environment() | {"ASAN_OPTIONS": "detect_leaks=0"}  # OpenCV's back ends leak
    printed = subprocess.check_output([tmp_path / "loop", clip, tiny_model], env=settings, text=True)
    rows = np.array(re.findall(r"shot (\d+): (\S+) m", printed), float)
    decode = ["ffmpeg", "-v", "error", "-i", clip, *"-f image2pipe -c:v ppm -".split()]
    maps, _ = streamed(subprocess.check_output(decode), tmp_path / "out", "-m", tiny_model)
    assert list(rows[:, 0]) == [0] * 8 + [1] * 4
    assert rows[:, 1] == pytest.approx([depth[HEIGHT // 2, WIDTH // 2] for depth in maps], rel=0.03)
