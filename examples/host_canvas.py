"""An app on a canvas that you made, in your asyncio loop. Click the cube; a task of yours recolours it."""

import asyncio
import itertools

from rendercanvas.glfw import RenderCanvas

import pickframe as pf


async def recolour(material: pf.Material, clicks: asyncio.Queue[pf.Event]) -> None:
    for color in itertools.cycle(["gold", "tomato"]):
        await clicks.get()
        await asyncio.sleep(0.1)  # stands for a request to a server
        material.color = color  # an edit wakes the app, which is asleep until then
        print("the cube is", color, flush=True)


async def main() -> None:
    scene = pf.Scene()
    material = pf.Material(color="tomato")
    cube = scene.add(pf.Mesh(pf.box(1, 1, 1), material, rotation=pf.axis_angle((1, 1, 0), 0.6)))
    clicks: asyncio.Queue[pf.Event] = asyncio.Queue()
    cube.on("click").subscribe(clicks.put_nowait)

    canvas = RenderCanvas(size=(640, 400), title="host_canvas", max_fps=60)  # it joins the running loop
    closed = asyncio.Event()
    canvas.add_event_handler(lambda _: closed.set(), "close")
    with pf.App(scene, canvas=canvas):
        task = asyncio.create_task(recolour(material, clicks))
        await closed.wait()
        task.cancel()


if __name__ == "__main__":
    asyncio.run(main())
