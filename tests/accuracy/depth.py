"""The light depth model on the test sets. `ONLY=depth_published:anchors` gives the gain from anchors."""

from measure import Figure
from support import LIGHT_MODEL, evaluate, real


def measure(scratch):
    nyu = evaluate("depth", real("nyu-test"), *LIGHT_MODEL, "--protocol", "nyu")
    detail = " ".join(f"{name} {nyu[name]:.3f}" for name in ("log10", "rmse", "scale_invariant"))
    yield Figure("light depth, nyu: rel", nyu["rel"], 0.203, lower_is_better=True, detail=detail)
    yield Figure("light depth, nyu: delta1", nyu["delta1"], 0.688)
    yield Figure("light depth, nyu: false_sky", nyu["false_sky"], 0.001, lower_is_better=True)
    within = "light depth, nyu: truth within one sigma"
    yield Figure(within, nyu["within_sigma"], 0.60)
    yield Figure(within, nyu["within_sigma"], 0.76, lower_is_better=True)
    yield Figure("light depth, nyu: error by thirds of sigma", nyu["sigma_error_ratio"], 1.38)
    scale = evaluate("depth", real("scenes-test"), *LIGHT_MODEL)["scale_log10"]
    yield Figure("light depth, scenes: scale_log10", scale, 0.262, lower_is_better=True)
    yield Figure(
        "light depth, outdoor: sky_iou",
        evaluate("depth", real("outdoor-test"), *LIGHT_MODEL)["sky_iou"],
        0.885,
        0.92,
    )
    yield Figure(
        "light depth, bsds: order", evaluate("depth", real("bsds-test"), *LIGHT_MODEL)["order"], 0.67, 0.75
    )
