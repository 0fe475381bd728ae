"""The point cloud and the mesh, as Assimp reads them."""

import io
import json
import struct
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from support import shim

WIDTH, HEIGHT = 160, 120
CAMERA = (200.0, 210.0, 70.0, 30.0)
EYE_HEIGHT, BOX_DEPTH = 1.5, 2.0
RED, GREEN, BLUE = (220, 20, 20), (20, 220, 20), (20, 20, 220)


def export(path, photo, depth, camera=CAMERA):
    height, width = depth.shape
    assert shim(
        "shim_export", int(path.suffix == ".glb"), photo, depth, width, height, np.array(camera), bytes(path)
    )
    return path


def read_with_assimp(path):
    dump = path.with_suffix(".assxml")
    subprocess.run(["assimp", "dump", path, dump, "-r"], check=True, capture_output=True)
    text = dump.read_text(errors="replace")
    mesh = ElementTree.fromstring(text[text.index("<MeshList") : text.index("</MeshList>")] + "</MeshList>")[
        0
    ]

    def table(name):
        found = mesh.find(name)
        return None if found is None else np.loadtxt(io.StringIO(found.text))

    faces = np.array([face.text.split() for face in mesh.iter("Face")], int)
    return table("Positions"), table("Colors"), table("TextureCoords"), faces


def chunks(path):
    data = path.read_bytes()
    magic, version, length, json_length = struct.unpack_from("<4sIII", data)
    assert (magic, version, length, length % 4, json_length % 4) == (b"glTF", 2, len(data), 0, 0)
    return json.loads(data[20 : 20 + json_length]), data[28 + json_length :]


def texture(path):
    description, data = chunks(path)
    view = description["bufferViews"][description["images"][0]["bufferView"]]
    return np.asarray(Image.open(io.BytesIO(data[view["byteOffset"] :][: view["byteLength"]])))


@pytest.fixture
def field():
    """Green ground up to the horizon, blue sky, and a red board on the right."""
    below = np.arange(HEIGHT) - CAMERA[3]
    depth = np.where(below > 0, EYE_HEIGHT * CAMERA[1] / np.maximum(below, 1), np.inf)
    depth = np.float32(np.repeat(depth[:, None], WIDTH, axis=1))
    photo = np.uint8(np.where(np.isinf(depth)[..., None], BLUE, GREEN))
    depth[20:80, 100:140], photo[20:80, 100:140] = BOX_DEPTH, RED
    return photo, depth


def test_cloud_has_level_ground_the_board_on_the_right_and_no_sky(field, tmp_path):
    points, colours, _, _ = read_with_assimp(export(tmp_path / "a.ply", *field))
    colours = np.rint(255 * colours[:, :3])
    ground, board = points[(colours == GREEN).all(axis=1)], points[(colours == RED).all(axis=1)]
    assert len(points) == len(ground) + len(board) == np.isfinite(field[1]).sum()
    assert ground[:, 1] == pytest.approx(-EYE_HEIGHT, abs=1e-4)
    assert board.min(axis=0) == pytest.approx([0.3, -49 / 105, -BOX_DEPTH], abs=1e-4)
    assert board.max(axis=0) == pytest.approx([0.69, 10 / 105, -BOX_DEPTH], abs=1e-4)


def test_mesh_is_cut_at_the_board_and_whole_on_far_ground(field, tmp_path):
    path = export(tmp_path / "a.glb", *field)
    points, _, places, faces = read_with_assimp(path)
    on_board = points[:, 2] == -BOX_DEPTH
    assert points[~on_board, 1] == pytest.approx(-EYE_HEIGHT, abs=1e-4)
    assert set(on_board[faces].sum(axis=1)) == {0, 3}
    assert on_board[faces[:, 0]].sum() == 2 * 59 * 39
    assert points[:, 2].min() == pytest.approx(-EYE_HEIGHT * CAMERA[1])

    corners = points[faces]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    assert ((normals * corners[:, 0]).sum(axis=1) < 0).all(), "a triangle faces away from the camera"

    # Assimp counts rows of the texture from the bottom.
    colours = texture(path)[np.int32((1 - places[:, 1]) * HEIGHT), np.int32(places[:, 0] * WIDTH)]
    assert (colours.argmax(axis=1) == np.where(on_board, 0, 1)).mean() > 0.99
    stated = chunks(path)[0]["accessors"][0]
    assert np.array([stated["min"], stated["max"]]) == pytest.approx(
        np.array([points.min(0), points.max(0)]), abs=1e-4
    )


def test_a_blurred_occlusion_is_cut_too(tmp_path):
    depth = np.float32(np.tile(np.interp(np.arange(WIDTH), [78, 84], [2, 5]), (HEIGHT, 1)))
    points, _, _, faces = read_with_assimp(
        export(tmp_path / "a.glb", np.zeros((HEIGHT, WIDTH, 3), np.uint8), depth)
    )
    assert np.ptp(points[faces][..., 2], axis=1).max() == 0


@pytest.mark.parametrize(("shape", "metres"), [((1, 1), 2), ((1, 50), 2), ((30, 40), np.inf)])
def test_nothing_to_weave_is_an_empty_scene(shape, metres, tmp_path):
    scene = np.zeros((*shape, 3), np.uint8), np.full(shape, metres, np.float32)
    description, data = chunks(export(tmp_path / "a.glb", *scene))
    assert (description["scenes"], data) == ([{}], b"")
    count = np.isfinite(scene[1]).sum()
    assert f"element vertex {count}\n".encode() in export(tmp_path / "a.ply", *scene).read_bytes()


def test_twelve_megapixels_give_files_of_bounded_size(tmp_path):
    scene = (
        np.zeros((3000, 4000, 3), np.uint8),
        np.full((3000, 4000), 3, np.float32),
        (3000.0, 3000.0, 1999.5, 1499.5),
    )
    assert export(tmp_path / "a.ply", *scene).stat().st_size < 16 << 20
    assert export(tmp_path / "a.glb", *scene).stat().st_size < 4 << 20
    assert chunks(tmp_path / "a.glb")[0]["accessors"][0]["max"] == pytest.approx([1.9995, 1.4995, -3])
