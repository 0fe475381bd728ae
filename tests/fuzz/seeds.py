"""Valid inputs for the fuzzer to start from."""

import io
import json
import struct
import zipfile

import numpy as np
from samples import npy
from tiny_encoder import CONFIG, random_tensors, safetensors

NOTES = {
    **{"fx": 50.5, "fy": 50, "cx": 1, "cy": 2, "depth_scale": 1000, "void": 0, "frame": "stored"},
    **{"order": [[1, 2]], "sky": [3], "ground": [], "horizon": 4, "mean_depth": 2.5, "depth_rank": 1},
    **{"kind": "natural", "stage": "room", "scene": 7},
    **{"points": [[1, 2, 3.5], [0, 0, None]], "relative": True, "depth_unit": "mm", "view_degrees": 60},
}
MASKS = [[[1, 1, 7.5, 2, 4, 5.5]], {"size": [6, 8], "counts": [5, 40, 3]}, {"size": [6, 8], "counts": "5X13"}]
COCO = {
    "images": [{"id": 1, "file_name": "a.jpg", "width": 8, "height": 6}],
    "annotations": [
        *({"id": i, "image_id": 1, "iscrowd": 0, "segmentation": mask} for i, mask in enumerate(MASKS)),
        {
            "image_id": 1,
            "instance_ids": [0, "1", 2],
            "depth": [{"order": "0<2"}, {"order": "0=1"}],
            "occlusion": [{"order": "1<2 & 2<1"}],
        },
    ],
}


def small_model():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("model.json", '{"format": "strata", "version": 1}', zipfile.ZIP_DEFLATED)
        archive.writestr("a/b.npy", npy(np.ones(2, "f4")))
    return file.getvalue()


class Unseekable(io.BytesIO):
    """zipfile then puts each checksum after its member, as we do."""

    def seek(self, *_):
        raise OSError


def mapped_model():
    file = Unseekable()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("model.json", '{"format": "strata", "version": 2}')
        archive.writestr("a/b.npy", npy(np.ones(2, "f4")))
    return file.getvalue()


def smallest_encoder(dtype):
    config = CONFIG | {"hidden_size": 16, "num_attention_heads": 1, "num_hidden_layers": 1, "mlp_ratio": 1}
    config |= {"patch_size": 2, "image_size": 2}
    return json.dumps(config).encode() + b"\0" + safetensors(random_tensors(config), dtype)


def small_npz():
    file = io.BytesIO()
    np.savez(file, pose=np.ones(1), depth=np.ones((2, 2), "f2"))
    return file.getvalue()


# These need nothing trained. Each is accepted as it is.
PARSER_SEEDS = {
    "model_file": [small_model()],
    "mapped_model": [mapped_model()],
    "encoder": [smallest_encoder(dtype) for dtype in ("F32", "F16", "BF16")],
    "npy": [npy(np.ones((2, 3), kind, order)) for kind, order in [("<f4", "C"), (">f2", "F"), ("<f8", "F")]],
    "pnm": [
        *(b"P1 3 2 010 101", b"P2\n# note\n2 1 9\n0 9\n", b"P3 1 1 65535 1 2 300", b"P4 9 1\nab"),
        *(b"P5 2 1 1023\n\0\1\3\2", b"P6 1 2 255\nabcdef"),
    ],
    "sequence": [
        b"P5 2 1 255\nabP1 2 1 01",
        b"\x89PNG\r\n\x1a\n\0\0\0\1IDATa1234\0\0\0\0IEND1234",
        b"\xff\xd8\xff\xe1\0\4\xff\xd9\xff\xda\0\2a\xff\0\xff\xd0\xff\xff\xd9" * 2,
    ],
    "notes": [json.dumps(NOTES).encode(encoding) for encoding in ("utf-8", "utf-16")],
    "masks": [
        json.dumps(COCO | {"annotations": COCO["annotations"][:3]}).encode(),
        json.dumps([{"image_id": image, "segmentation": MASKS[2]} for image in (1, "a")]).encode(),
        *(npy(np.ones(shape, kind)) for shape, kind in [((2, 1, 6, 8), "?"), ((8, 6, 2), "i8")]),
    ],
    "coco": [json.dumps(COCO).encode()],
    "list": [
        b'photo;depth;fx;order;key;x\r\na/b.jpg;"c;d.png";5,5;[[1,2]];;{}\r\n../e.png;;;;f\r\n',
        b"photo,x,y,depth,holds,baseline\na.png,1,2,3,disparity,2\na.png,4,5,sky,disparity,2\n",
    ],
    "map": [
        b"Pf\n2 1\n-1.0\n" + bytes(8),
        b"PF\r\n1 1\r\n1\r\n" + bytes(12),
        npy(np.ones((1, 2, 3), "i8")),
        small_npz(),
    ],
    "pairing": [b"rgb/a_1.png\ndepth/a_01.png\n10.01.png\n10.02.png\n1700000000033.jpg\n1700000000034.png"],
    "answer": [
        b'{"auto": false, "relations": [{"front": 1, "behind": 3, "confidence": 0.5}, [3, 2]]}',
        json.dumps({"segments": [{"id": i, "layer": i / 2} for i in range(4)]}).encode(),
    ],
}

# These have wrong checksums, which their targets see past.
SAVED_STATE_SEEDS = {
    "checkpoint": [struct.pack("<8s5Q4s2Q", b"STRSTEP1", 0, 1, 2, 3, 4, b"four", 5, 0)],
    "cache": [struct.pack("<8s4Q", b"STRPACK1", 1, 0, 7, 200) + bytes(200)],
}
