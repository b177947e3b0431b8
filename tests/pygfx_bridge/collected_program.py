"""Closes a canvas as the collector may: while cffi parses a type, with its lock held."""

import faulthandler

from wgpu.backends.wgpu_native import ffi

from support.pygfx_scenes import Host, flat_camera, scene_of, tile

host = Host(scene_of(tile("tile")), flat_camera())
host.draw()
faulthandler.dump_traceback_later(20, exit=True)
with ffi._lock:
    host.canvas.close()
print("closed:", host.app.closed)
