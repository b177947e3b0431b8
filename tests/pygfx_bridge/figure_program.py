"""Holds the hits in each subplot of a fastplotlib figure to `get_pick_info` and to that subplot's camera."""

import fastplotlib as fpl
import numpy as np

import pickframe.pygfx
from support.pygfx_scenes import projected


def main():
    rng = np.random.default_rng(3)
    figure = fpl.Figure(shape=(2, 2), size=(500, 400), canvas="offscreen")
    figure[0, 0].add_image(rng.random((30, 40)), name="picture")
    figure[0, 1].add_scatter(rng.normal(size=(300, 2)) * (1000, 0.01), sizes=12)
    figure[1, 0].add_line_stack(rng.random((3, 20)) * 5, thickness=12, separation=(0, 1, 0))
    figure[1, 1].add_surface(rng.random((8, 8)))
    figure.show(maintain_aspect=False)
    bridge = pickframe.pygfx.attach_figure(figure)
    with bridge.app:
        for _ in range(2):
            figure.canvas.draw()
        for subplot in figure:
            hits, graphic = [], bridge.node(subplot.graphics[0])
            for position in rng.uniform(0.02, 0.98, (120, 2)) * subplot.viewport.rect[2:] + subplot.viewport.rect[:2]:
                info, hit = figure.renderer.get_pick_info(position), bridge.app.pick(*position)
                if hit is None:
                    assert info["world_object"] not in map(bridge.object, graphic.walk())
                    continue
                del info["rgba"]
                assert hit.info == info
                assert hit.node in graphic.walk()
                assert np.hypot(*(projected(hit.point, subplot.camera, subplot.viewport.rect) - position)) < 1
                hits.append(hit)
            assert len(hits) >= 8
            print(subplot.graphics[0], "agrees")
        line = figure[1, 0].graphics[0].graphics[1]
        bridge.node(line).visible = False
        assert not line.visible
        picture, node = figure[0, 0]["picture"], bridge.app.scene.find("picture")
        node.translation, node.visible = (1, 2, 3), False
        assert (tuple(picture.offset), picture.visible, node.translation) == ((1, 2, 3), False, (1, 2, 3))


if __name__ == "__main__":
    main()
