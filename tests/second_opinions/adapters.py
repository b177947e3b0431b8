"""A pytest plugin that lowers the adapter's limits, and writes down each device that the tests were really given."""

import json
from pathlib import Path
from unittest.mock import patch

from wgpu.backends.wgpu_native import GPUAdapter


def pytest_addoption(parser):
    parser.addoption("--limits", type=json.loads, default={}, help="what the adapter offers, as a JSON object")
    parser.addoption("--devices", type=Path, help="the JSON file in which to describe the devices")


def pytest_configure(config):
    """This is no fixture, because a test's module may make the device as it is imported."""
    from support.rasterizer import subpixel_bits  # conftest.py must be the first to import `support`

    create, request, devices = GPUAdapter.__init__, GPUAdapter.request_device_sync, []

    def create_lowered(adapter, handle, features, limits, info):
        """wgpu gives a device its adapter's value of each limit that is not asked for, and then enforces it."""
        create(adapter, handle, features, limits | config.option.limits, info)

    def request_and_describe(adapter, **options):
        device = request(adapter, **options)
        devices.append({"name": adapter.info["device"], "limits": device.limits, "bits": subpixel_bits(device)})
        config.option.devices.write_text(json.dumps(devices))
        return device

    patched = patch.multiple(GPUAdapter, __init__=create_lowered, request_device_sync=request_and_describe)
    patched.start()
    config.add_cleanup(patched.stop)
