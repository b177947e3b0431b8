"""The benchmark scenes in VTK, with an actor for each cube."""

import numpy as np
import vtk
from vtk.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray

from benchmarks import scenes
from benchmarks.peers.ways import Way


def actors_showing(data, centres):
    mapper = vtk.vtkPolyDataMapper(static=True)
    mapper.SetInputData(data)
    return [vtk.vtkActor(mapper=mapper, position=centre) for centre in centres]


def picks(actors, index_of, locator=None):
    renderer = vtk.vtkRenderer()
    for actor in actors:
        renderer.AddActor(actor)
    renderer.SetActiveCamera(vtk.vtkCamera(position=scenes.EYE, view_angle=scenes.FOV, clipping_range=(1, 100)))
    window = vtk.vtkRenderWindow(size=scenes.SIZE, off_screen_rendering=True, multi_samples=0)
    window.AddRenderer(renderer)
    window.Render()
    by_ray = vtk.vtkCellPicker(tolerance=1e-9)
    if locator:
        by_ray.AddLocator(locator)

    def with_picker(picker):
        def pick(at):
            found = picker.Pick(at[0], window.size[1] - at[1], 0, renderer)
            return index_of(picker) if found else None

        return pick

    return {Way.VTK_HARDWARE: with_picker(vtk.vtkHardwarePicker()), Way.VTK_CELL: with_picker(by_ray)}


def field_picks(centres, side):
    cube = vtk.vtkCubeSource(x_length=side, y_length=side, z_length=side)
    cube.Update()
    actors = actors_showing(cube.GetOutput(), centres)
    indices = {actor: index for index, actor in enumerate(actors)}
    return picks(actors, lambda picker: indices[picker.GetActor()])


def terrain_picks(positions, indices):
    points, triangles = vtk.vtkPoints(), vtk.vtkCellArray()
    points.SetData(numpy_to_vtk(positions.astype(np.float32), deep=True))
    triangles.SetData(3, numpy_to_vtkIdTypeArray(indices.ravel(), deep=True))
    data = vtk.vtkPolyData()
    data.SetPoints(points)
    data.SetPolys(triangles)
    locator = vtk.vtkStaticCellLocator()
    locator.SetDataSet(data)
    locator.BuildLocator()
    return picks(actors_showing(data, [(0, 0, 0)]), lambda picker: picker.GetCellId(), locator)
