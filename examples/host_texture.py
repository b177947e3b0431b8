"""Drawing over a texture of yours, on your own wgpu device. Needs no window; writes host_texture.png."""

import numpy as np
import wgpu
from PIL import Image

import pickframe as pf

WIDTH, HEIGHT = 640, 400
LAYOUT = {"bytes_per_row": 4 * WIDTH}


def main() -> None:
    device = wgpu.gpu.request_adapter_sync().request_device_sync()
    usage = wgpu.TextureUsage.RENDER_ATTACHMENT | wgpu.TextureUsage.COPY_SRC | wgpu.TextureUsage.COPY_DST
    target = device.create_texture(size=(WIDTH, HEIGHT, 1), format="rgba8unorm-srgb", usage=usage)

    # Your own drawing comes first. Here it is a chequerboard.
    y, x = np.mgrid[:HEIGHT, :WIDTH] // 40
    board = np.array([(40, 60, 90, 255), (70, 100, 140, 255)], np.uint8)[(x + y) % 2]
    device.queue.write_texture({"texture": target}, board, LAYOUT, target.size)

    scene = pf.Scene()  # with no background, it is clear wherever it draws nothing
    material = pf.Material(color="tomato")
    ball = scene.add(pf.Mesh(pf.sphere(0.8), material))
    ball.on("click").subscribe(lambda _: setattr(material, "color", "gold"))

    with pf.App(scene, size=(WIDTH, HEIGHT), headless=True, device=device, draw=False) as app:
        # Each frame: pass your input on, step, and draw.
        app.input.push(pf.PointerInput("down", 320, 200), pf.PointerInput("up", 320, 200))
        app.step()
        app.draw(target, over=True)

    pixels = device.queue.read_texture({"texture": target}, LAYOUT, target.size)
    Image.frombytes("RGBA", (WIDTH, HEIGHT), bytes(pixels)).save("host_texture.png")
    print("wrote host_texture.png")


if __name__ == "__main__":
    main()
