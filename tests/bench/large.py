"""A 12-megapixel JPEG to the default files of `depth`, beside a small one."""

from measure import Figure, photographs, seconds, timed
from PIL import Image
from support import shim


def measure(scratch):
    small, large = min(photographs(scratch).glob("*.jpg")), scratch / "large.jpg"
    Image.open(small).resize((4000, 3000), Image.BICUBIC).save(large, quality=95)
    data = large.read_bytes()
    decode = seconds(lambda: shim("shim_jpeg_decode", data, len(data)))
    base, whole = (
        timed("strata", "depth", photo, "-o", scratch / "out", repeats=5) for photo in (small, large)
    )
    extra = whole.seconds - base.seconds
    name = "depth at 12 megapixels, decodes beyond a small one"
    yield Figure(name, extra / decode, None, 3, True, "", extra, decode, whole.megabytes)
