"""A pytest plugin that lowers the adapter's limits, and writes down each device that the tests were really given."""

import json
from pathlib import Path
from unittest.mock import patch

import pytest
from wgpu.backends.wgpu_native import GPUAdapter


def pytest_addoption(parser):
    parser.addoption("--limits", type=json.loads, default={}, help="what the adapter offers, as a JSON object")
    parser.addoption("--devices", type=Path, help="the JSON file in which to describe the devices")


@pytest.fixture(scope="session", autouse=True)
def described_devices(pytestconfig):
    from support.rasterizer import subpixel_bits  # conftest.py must be the first to import `support`

    create, request, devices = GPUAdapter.__init__, GPUAdapter.request_device_sync, []

    def create_lowered(adapter, handle, features, limits, info):
        """wgpu gives a device its adapter's value of each limit that is not asked for, and then enforces it."""
        create(adapter, handle, features, limits | pytestconfig.option.limits, info)

    def request_and_describe(adapter, **options):
        device = request(adapter, **options)
        devices.append({"name": adapter.info["device"], "limits": device.limits, "bits": subpixel_bits(device)})
        pytestconfig.option.devices.write_text(json.dumps(devices))
        return device

    with patch.multiple(GPUAdapter, __init__=create_lowered, request_device_sync=request_and_describe):
        yield
