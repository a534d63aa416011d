"""3D Slicer's own readers, writers and segments, taken through the steps of MONAI Label's plug-in."""

import itk
import nrrd
import numpy as np
import slicer
import vtk
from vtk.util.numpy_support import vtk_to_numpy

SEGMENTS = slicer.vtkSlicerSegmentationsModuleLogic


class Viewer:
    """A scene with one photo, and an empty segment for each name."""

    def __init__(self, photo, names=("rim", "cup")):
        self.scene = slicer.vtkMRMLScene()
        self._logic = SEGMENTS()
        self._logic.SetMRMLScene(self.scene)
        self.photo = self._load(_as_volume(photo), "vtkMRMLVectorVolumeNode")
        self.segments = self.scene.AddNewNodeByClass("vtkMRMLSegmentationNode")
        self.segments.SetReferenceImageGeometryParameterFromVolumeNode(self.photo)
        self.names = list(names)
        for name in names:
            self.segments.GetSegmentation().AddEmptySegment(name, name)

    def pixels(self):
        return _array(self.photo)

    def load_mask(self, file):
        SEGMENTS.ImportLabelmapToSegmentationNode(self._load(file), self.segments, _strings(["rim", "cup"]))

    def region(self, name):
        return _array(self._exported([name]))[..., 0] > 0

    def paint(self, name, region):
        """In place of what the segment held."""
        volume = self._exported(["rim"])
        _array(volume)[..., 0] = region
        volume.GetImageData().Modified()
        SEGMENTS.ImportLabelmapToSegmentationNode(volume, self.segments, _strings([name]))

    def save_photo(self, file):
        return self._save(self.photo, file)

    def submission(self, file, names=None):
        """The file, and the parameters that go with it."""
        names = names or self.names
        info = [{"name": name, "idx": self.names.index(name) + 1} for name in names]
        return self._save(self._exported(names), file), {"label_info": info}

    def _exported(self, names):
        volume = self.scene.AddNewNodeByClass("vtkMRMLLabelMapVolumeNode")
        assert SEGMENTS.ExportSegmentsToLabelmapNode(self.segments, _strings(names), volume, self.photo)
        return volume

    def _load(self, file, kind="vtkMRMLLabelMapVolumeNode"):
        volume, storage = map(self.scene.AddNewNodeByClass, (kind, "vtkMRMLVolumeArchetypeStorageNode"))
        storage.SetFileName(str(file))
        storage.SetCenterImage(False)
        assert storage.ReadData(volume)
        return volume

    def _save(self, volume, file):
        storage = self.scene.AddNewNodeByClass("vtkMRMLVolumeArchetypeStorageNode")
        storage.SetFileName(str(file))
        assert storage.WriteData(volume)
        return str(file)


def _as_volume(photo):
    """This build of Slicer leaves out ITK's readers of PNG and JPEG, so ITK's own package stands in."""
    if not (kind := {".png": "PNGImageIO", ".jpg": "JPEGImageIO"}.get(photo.suffix)):
        return photo
    picture = itk.imread(str(photo), imageio=getattr(itk, kind).New())
    directions = np.diag([*picture.GetSpacing(), 1]).tolist()
    header = {
        "kinds": ["vector", *["domain"] * 3],
        "space": "LPS",
        "space directions": [[np.nan] * 3, *directions],
    }
    nrrd.write(
        str(file := photo.with_suffix(".nrrd")), itk.array_from_image(picture).T[..., np.newaxis], header
    )
    return file


def _array(volume):
    width, height, _ = volume.GetImageData().GetDimensions()
    return vtk_to_numpy(volume.GetImageData().GetPointData().GetScalars()).reshape(height, width, -1)


def _strings(values):
    strings = vtk.vtkStringArray()
    for value in values:
        strings.InsertNextValue(value)
    return strings
