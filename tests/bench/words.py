"""Dense SIFT against VLFeat's flat-window mode and k-means against scikit-learn, on one thread."""

import numpy as np
from measure import seconds, speedup
from sklearn.cluster import KMeans
from support import shim
from threadpoolctl import threadpool_limits
from vlfeat import PeerDenseSift, our_dense, texture


def dense_sift(image, cell, step):
    peer = PeerDenseSift(image.shape, cell, step)
    assert np.linalg.norm(our_dense(image, cell, step) - peer(image), axis=1).max() < 0.02
    ours = seconds(lambda: shim("shim_sift_dense", image, *image.shape[::-1], cell, step, None), 7)
    return speedup(
        f"Dense SIFT against VLFeat, cell {cell}, step {step}", ours, seconds(lambda: peer(image), 7), 13
    )


def kmeans(rows, words):
    """The peer is timed only until it first comes within 0.1% of our inertia, if it does."""
    centres = np.empty((words, rows.shape[1]), np.float32)
    inertia = shim("shim_kmeans", rows, *rows.shape, words, centres)
    ours = seconds(lambda: shim("shim_kmeans", rows, *rows.shape, words, centres), 1)
    for rounds in (5, 10, 15, 20, 30, 50, 100):
        peer = KMeans(words, n_init=1, max_iter=rounds, algorithm="lloyd", random_state=0)
        peer_time = seconds(lambda peer=peer: peer.fit(rows), 1)
        if peer.inertia_ <= 1.001 * inertia:
            break
    figure = speedup(f"k-means against scikit-learn, {words} words, to our inertia", ours, peer_time, 14)
    figure.detail = f"whose inertia is {peer.inertia_ / inertia:.4f} of ours"
    return figure


def measure(_scratch):
    image = texture(480, 640)
    with threadpool_limits(1):
        yield from (dense_sift(image, cell, step) for cell, step in ((4, 2), (4, 4), (8, 4)))
        yield kmeans(our_dense(image, 4, 3), 200)
