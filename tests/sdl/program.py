"""`program.py LOG`: the photo table in an SDL window, which answers questions."""

import ctypes
import sys

import pickframe as pf
from pickframe_demos import photos
from pickframe_input.sdl_library import sdl2
from support.remote import answer_questions
from support.stage import collect, describe
from support.waiting import let_pass

app = pf.App(pf.Scene(), size=(480, 300), window="sdl")
photos.build(app)
nodes = {node.name: node for node in app.scene.children if isinstance(node, pf.Mesh)}
events = collect(app.events.filter(lambda event: hasattr(event, "key") or hasattr(event, "position")).map(describe))


def state():
    at = {name: app.project(node.translation) for name, node in nodes.items()}
    return {"at": at, "scale": {name: node.scale[0] for name, node in nodes.items()}}


def has_hand():
    return ctypes.addressof(sdl2.SDL_GetCursor().contents) != ctypes.addressof(sdl2.SDL_GetDefaultCursor().contents)


def stall_at_the_next_click():
    app.scene.on("click").take(1).subscribe(lambda _: let_pass(0.6))


answer_questions(app, globals())
with app.record(sys.argv[1]):
    app.run()
