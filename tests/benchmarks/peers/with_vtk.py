"""The benchmark scenes in VTK, with an actor for each cube or part."""

import numpy as np
import vtk
from vtk.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray, vtk_to_numpy

from benchmarks import scenes
from benchmarks.peers.ways import Way, then_pick


def actors_showing(data, centres):
    mapper = vtk.vtkPolyDataMapper(static=True)
    mapper.SetInputData(data)
    return [vtk.vtkActor(mapper=mapper, position=centre) for centre in centres]


def window_showing(actors):
    renderer = vtk.vtkRenderer()
    for actor in actors:
        renderer.AddActor(actor)
    renderer.SetActiveCamera(vtk.vtkCamera(position=scenes.EYE, view_angle=scenes.FOV, clipping_range=(1, 100)))
    window = vtk.vtkRenderWindow(size=scenes.SIZE, off_screen_rendering=True, multi_samples=0)
    window.AddRenderer(renderer)
    return window, renderer


def picks(actors, index_of, locators=(), tolerance=1e-9, drawn=True):
    """A scene that is not `drawn`, since its frame would take seconds, has only the cell picker."""
    window, renderer = window_showing(actors)
    if drawn:
        window.Render()
    by_ray = vtk.vtkCellPicker(tolerance=tolerance)
    for locator in locators:
        by_ray.AddLocator(locator)

    def with_picker(picker):
        def pick(at):
            found = picker.Pick(at[0], window.size[1] - at[1], 0, renderer)
            return index_of(picker) if found else None

        return pick

    hardware = {Way.VTK_HARDWARE: with_picker(vtk.vtkHardwarePicker())} if drawn else {}
    return hardware | {Way.VTK_CELL: with_picker(by_ray)}


def actor_picks(actors, **options):
    """`actors` maps each hit to its actor."""
    hits = {actor: hit for hit, actor in actors.items()}
    return picks(hits, lambda picker: hits[picker.GetActor()], **options)


def cell_picks(data, **options):
    return picks(actors_showing(data, [(0, 0, 0)]), lambda picker: picker.GetCellId(), [locator_of(data)], **options)


def cube_data(side):
    cube = vtk.vtkCubeSource(x_length=side, y_length=side, z_length=side)
    cube.Update()
    return cube.GetOutput()


def cubes(centres, side):
    return dict(enumerate(actors_showing(cube_data(side), centres)))


def set_positions(data, positions):
    points = vtk.vtkPoints()
    points.SetData(numpy_to_vtk(positions.astype(np.float32), deep=True))
    data.SetPoints(points)


def poly_data(positions, indices):
    """Vertices, segments or triangles, by the length of each row of `indices`."""
    data, cells = vtk.vtkPolyData(), vtk.vtkCellArray()
    set_positions(data, positions)
    cells.SetData(indices.shape[1], numpy_to_vtkIdTypeArray(indices.ravel(), deep=True))
    (data.SetVerts, data.SetLines, data.SetPolys)[indices.shape[1] - 1](cells)
    return data


def locator_of(data):
    locator = vtk.vtkStaticCellLocator()
    locator.SetDataSet(data)
    locator.BuildLocator()
    return locator


def field_picks(centres, side):
    return actor_picks(cubes(centres, side))


def terrain_picks(positions, indices):
    return cell_picks(poly_data(positions, indices))


def face_lasso(positions, indices):
    window, renderer = window_showing(actors_showing(poly_data(positions, indices), [(0, 0, 0)]))
    window.Render()
    selector = vtk.vtkHardwareSelector(renderer=renderer, field_association=vtk.vtkDataObject.FIELD_ASSOCIATION_CELLS)

    def select(polygon):
        corners = np.rint(polygon * (1, -1) + (0, window.size[1])).astype(int)
        selector.SetArea(*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist())
        selector.CaptureBuffers()
        selection = selector.GeneratePolygonSelection(corners.ravel().tolist(), corners.size)
        selector.ClearBuffers()
        return vtk_to_numpy(selection.GetNode(0).GetSelectionList()).copy()

    return Way.VTK_SELECTOR, select


def tube_picks(positions, indices):
    return cell_picks(poly_data(positions, indices), drawn=False)


def graph_picks(ends):
    data = poly_data(ends.reshape(-1, 3), np.arange(2 * len(ends)).reshape(-1, 2))
    # It is a share of the window's diagonal, and reaches farther on screen for near edges than for far ones.
    return cell_picks(data, tolerance=0.15 / np.hypot(*scenes.SIZE), drawn=False)


def assembly_picks(parts):
    actors, locators = {}, []
    for index, (part, matrix) in enumerate(zip(parts, scenes.world_matrices(parts), strict=True)):
        if part.positions is not None:
            data = poly_data(part.positions, part.indices)
            (actors[index],) = actors_showing(data, [(0, 0, 0)])
            actors[index].SetUserMatrix(vtk.vtkMatrix4x4())
            actors[index].GetUserMatrix().DeepCopy(matrix.ravel())
            locators.append(locator_of(data))
    return actor_picks(actors, locators=locators, drawn=False)


def moved(centres, side):
    actors = cubes(centres, side)

    def move(places):
        for actor, place in zip(actors.values(), places, strict=True):
            actor.SetPosition(place)

    return Way.VTK_CELL, then_pick(move, actor_picks(actors, drawn=False)[Way.VTK_CELL])


def reshaped(positions, indices):
    """With no locator, since to build one for a single pick takes longer than to test every cell."""
    data = poly_data(positions, indices)
    pick = picks(actors_showing(data, [(0, 0, 0)]), lambda picker: picker.GetCellId(), drawn=False)[Way.VTK_CELL]
    return Way.VTK_CELL, then_pick(lambda new: set_positions(data, new), pick)


def taps(data, marker_data, centres, tolerance):
    """One actor holds all the things, and a locator finds the tapped one, over which a second actor is put."""
    (things,), (marker,) = (actors_showing(each, [(0, 0, 0)]) for each in (data, marker_data))
    things.GetProperty().SetPointSize(scenes.POINT_SIZE)
    things.GetProperty().SetBackfaceCulling(True)
    marker.GetProperty().SetPointSize(scenes.POINT_SIZE + 2)
    marker.GetProperty().SetColor(1, 0.65, 0)
    marker.PickableOff()
    window, renderer = window_showing([things, marker])
    picker, (width, height) = vtk.vtkCellPicker(tolerance=tolerance), scenes.SIZE
    picker.AddLocator(locator_of(data))
    cells_each = data.GetNumberOfCells() // len(centres)

    def picture():
        window.Render()
        pixels = vtk.vtkUnsignedCharArray()
        window.GetRGBACharPixelData(0, 0, width - 1, height - 1, True, pixels, False)
        return vtk_to_numpy(pixels).reshape(height, width, 4)[::-1]

    def tap(at):
        if picker.Pick(at[0], height - at[1], 0, renderer):
            marker.SetPosition(centres[picker.GetCellId() // cells_each])
        return picture()

    return Way.VTK_FRAME, tap, picture()


def vertices(positions):
    return poly_data(np.asarray(positions), np.arange(len(positions))[:, None])


def cube_taps(centres, side):
    glyphs = vtk.vtkGlyph3D()
    glyphs.SetInputData(vertices(centres))
    glyphs.SetSourceData(cube_data(side))
    glyphs.Update()
    return taps(glyphs.GetOutput(), cube_data(1.05 * side), centres, 1e-9)


def point_taps(centres):
    """The tolerance reaches about as far on the screen as a point does."""
    return taps(vertices(centres), vertices([(0, 0, 0)]), centres, 0.3 / np.hypot(*scenes.SIZE))
