"""Decodes buffer views that EXT_meshopt_compression or KHR_meshopt_compression has packed.

A meshopt stream holds no counts of its own: the decoder fills an array of the size that the JSON gives, and checks
every read. So unlike Draco's, it can run in this process.
"""

from pickframe.loaders.gltf.schema import Meshopt
from pickframe.loaders.limits import Budget


def decode_view(data: memoryview, packed: Meshopt, length: int, budget: Budget) -> memoryview:
    """The `length` plain bytes of a view whose stream is `data`."""
    import meshopt

    if packed.count * packed.byte_stride != length:
        raise ValueError(f"{packed.count:,} elements of {packed.byte_stride} bytes do not make its {length:,} bytes")
    if packed.filter != "NONE" and packed.mode != "ATTRIBUTES":
        raise ValueError(f"mode {packed.mode} takes no filter, but has {packed.filter}")
    budget.spend_numbers(length // 4)
    try:
        rows = meshopt.decode_gltf_buffer(data, packed.count, packed.byte_stride, packed.mode, packed.filter)
    except (ValueError, RuntimeError) as error:
        raise ValueError(f"its meshopt stream cannot be decoded: {error}") from error
    return memoryview(rows).cast("B").toreadonly()
