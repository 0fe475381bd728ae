"""The shipped depth model on the test sets. `ONLY=depth_published:anchors` gives the gain from anchors."""

from measure import Figure
from support import evaluate, real


def measure(scratch):
    nyu = evaluate("depth", real("nyu-test"), "--protocol", "nyu")
    detail = " ".join(f"{name} {nyu[name]:.3f}" for name in ("log10", "rmse", "scale_invariant"))
    yield Figure("shipped depth, nyu: rel", nyu["rel"], 0.203, lower_is_better=True, detail=detail)
    yield Figure("shipped depth, nyu: delta1", nyu["delta1"], 0.688)
    yield Figure("shipped depth, nyu: false_sky", nyu["false_sky"], 0.001, lower_is_better=True)
    within = "shipped depth, nyu: truth within one sigma"
    yield Figure(within, nyu["within_sigma"], 0.60)
    yield Figure(within, nyu["within_sigma"], 0.76, lower_is_better=True)
    yield Figure("shipped depth, nyu: error by thirds of sigma", nyu["sigma_error_ratio"], 1.38)
    scale = evaluate("depth", real("scenes-test"))["scale_log10"]
    yield Figure("shipped depth, scenes: scale_log10", scale, 0.262, lower_is_better=True)
    yield Figure(
        "shipped depth, outdoor: sky_iou", evaluate("depth", real("outdoor-test"))["sky_iou"], 0.885, 0.92
    )
    yield Figure("shipped depth, bsds: order", evaluate("depth", real("bsds-test"))["order"], 0.67, 0.75)
