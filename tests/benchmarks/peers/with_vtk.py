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


def cubes(centres, side):
    cube = vtk.vtkCubeSource(x_length=side, y_length=side, z_length=side)
    cube.Update()
    return dict(enumerate(actors_showing(cube.GetOutput(), centres)))


def set_positions(data, positions):
    points = vtk.vtkPoints()
    points.SetData(numpy_to_vtk(positions.astype(np.float32), deep=True))
    data.SetPoints(points)


def poly_data(positions, indices):
    """Triangles, or segments if each row of `indices` has two."""
    data, cells = vtk.vtkPolyData(), vtk.vtkCellArray()
    set_positions(data, positions)
    cells.SetData(indices.shape[1], numpy_to_vtkIdTypeArray(indices.ravel(), deep=True))
    (data.SetLines if indices.shape[1] == 2 else data.SetPolys)(cells)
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
