"""Recognises the model formats that are not read, so that the error can name the format and the cure."""

import re
from typing import NamedTuple

HEAD_BYTES = 1024
"""How much of the start of a file its signature is looked for in."""

UNPACK_SPLATS = "export it as an uncompressed PLY, as SuperSplat does"
_CONVERT = "convert it to GLB, as Blender's File > Export > glTF 2.0 does"
_EXPORT = "export it as GLB, OBJ or STL from the program that made it"
_TESSELLATE = "export it as GLB or STL from a CAD program, such as FreeCAD"


class _Format(NamedTuple):
    """A format that is not read. `signature` is a pattern for the start of a file, or empty if there is none."""

    name: str
    suffixes: str
    signature: bytes
    cure: str


_XML = rb"\s*<.*"
_ZIP = rb"PK\x03\x04"
_FORMATS = (
    _Format("an FBX file", "fbx", rb"Kaydara FBX Binary|\s*; FBX \d", _CONVERT),
    _Format("a STEP file", "step stp p21 stpz", rb"\s*ISO-10303-21;(?!.*'IFC\d)", _TESSELLATE),
    _Format("an IFC file", "ifc", rb"\s*ISO-10303-21;", _TESSELLATE),
    _Format("an IGES file", "iges igs", rb"[^\n]{72}S[ 0]{6}1\r?\n", _TESSELLATE),
    _Format("a USD file", "usd usda usdc usdz", rb"PXR-USDC|#usda \d|" + _ZIP + rb".{26}[ -~]+\.usd", _CONVERT),
    _Format("a 3MF file", "3mf", _ZIP + rb".*3D/[ -~]*\.model", _EXPORT),
    _Format("an AMF file", "amf", _XML + rb"<amf\b", _EXPORT),
    _Format("a COLLADA file", "dae zae", rb"(?:" + _XML + rb")?<COLLADA\b", _EXPORT),
    _Format("a 3DS file", "3ds", rb"MM.{4}\x02\x00\x0a\x00\x00\x00", _EXPORT),
    _Format("a Blender file", "blend", rb"BLENDER(?:[-_][vV]|\d\d-)\d", _CONVERT),
    _Format("an X3D file", "x3d x3dv x3db x3dz", rb"#X3D V\d|(?:" + _XML + rb")?<X3D\b", _EXPORT),
    _Format("a VRML file", "wrl wrz vrml", rb"#VRML V\d", _EXPORT),
    _Format("an Alembic file", "abc", rb"Ogawa[\x00\xff]", _CONVERT),
    _Format("an OFF file", "off", rb"C?N?OFF\s+\d+ \d+ \d", _EXPORT),
    _Format("an AutoCAD file", "dxf dwg", rb"AC10\d\d\x00|\s*0\s+SECTION\s+2\s", _TESSELLATE),
    _Format("a Rhino file", "3dm", rb"3D Geometry File Format ", _EXPORT),
    _Format("a LightWave, DirectX or game model", "lwo lws x md2 md3 md5mesh ms3d smd", b"", _EXPORT),
    _Format("a SketchUp file", "skp", b"", _EXPORT),
    _Format("a 3ds Max, Maya or Cinema 4D file", "max ma mb c4d", rb"//Maya ASCII", _EXPORT),
    _Format("a CAD program's own file", "sldprt sldasm ipt iam f3d catpart fcstd x_t jt", b"", _EXPORT),
    _Format("a LAS, E57 or PCD point cloud", "las laz e57 pcd", rb"LASF|ASTM-E57|# \.PCD v", "convert it to PLY"),
    _Format("a compressed file of Gaussian splats", "splat ksplat spz sog", b"", UNPACK_SPLATS),
    _Format("a compressed archive", "zip gz 7z rar", _ZIP + rb"|\x1f\x8b\x08|7z\xbc\xaf|Rar!\x1a", "unpack it first"),
    _Format("a Git LFS pointer", "", rb"version https://git-lfs\.", "fetch the model with `git lfs pull`"),
)


def refuse_unread_format(suffix: str, head: bytes) -> None:
    """Raise ValueError if a file's first bytes, or else its suffix (lower case, no dot), is of such a format."""
    head = head.removeprefix(b"\xef\xbb\xbf")
    by_signature = [each for each in _FORMATS if each.signature and re.match(each.signature, head, re.DOTALL)]
    by_suffix = [each for each in _FORMATS if suffix in each.suffixes.split()]
    # Many formats are archives inside, and then the suffix says more than the signature.
    if by_suffix and (not by_signature or "zip" in by_signature[0].suffixes):
        by_signature = by_suffix
    if by_signature:
        found = by_signature[0]
        raise ValueError(f"it is {found.name}, and only glTF, GLB, OBJ, STL and PLY are read; {found.cure}")
