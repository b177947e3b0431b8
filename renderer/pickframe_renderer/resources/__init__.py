"""Materials, textures and lights, and the device, buffers and bindings through which the GPU holds them."""
