from .closest import (
    Nearest as Nearest,
    nearby_triangles as nearby_triangles,
    nearest_few as nearest_few,
    nearest_on as nearest_on,
    nearest_points as nearest_points,
    point_tree as point_tree,
    signed_distance as signed_distance,
)
from .inside import (
    Volume as Volume,
    Voxels as Voxels,
    cell_numbers as cell_numbers,
    enclosed as enclosed,
    solid_faces as solid_faces,
)
from .raster import Fragments as Fragments, rasterise as rasterise, rasterise_in_batches as rasterise_in_batches
from .refine import refined_cloth as refined_cloth
from .simplify import decimated as decimated, lod_chain as lod_chain, simplified as simplified
from .surface import (
    GARMENT_WELD as GARMENT_WELD,
    ROUNDED_WELD as ROUNDED_WELD,
    WELD_DISTANCE as WELD_DISTANCE,
    edges_of as edges_of,
    face_vectors as face_vectors,
    has_three_corners as has_three_corners,
    interpolate as interpolate,
    islands as islands,
    open_edges as open_edges,
    reshaped as reshaped,
    scatter as scatter,
    sum_by as sum_by,
    unique_rows as unique_rows,
    vertex_areas as vertex_areas,
    vertex_normals as vertex_normals,
    weld as weld,
)
from .unwrap import unwrapped_mesh as unwrapped_mesh
