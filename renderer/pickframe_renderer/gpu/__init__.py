"""Everything that talks to wgpu: the device, the GPU's copies of a scene, and the passes."""
