from .batch import refit_pieces as refit_pieces
from .bind import on_human_bones as on_human_bones
from .bone_warp import BoneWarp as BoneWarp
from .grips import (
    Gripped as Gripped,
    gripped_shield as gripped_shield,
    gripped_weapon as gripped_weapon,
    is_board as is_board,
    one_of_a_pair as one_of_a_pair,
)
from .items import borrowed_materials_note as borrowed_materials_note, package_items as package_items
from .materials import MaterialCopier as MaterialCopier, materials_of as materials_of, with_materials as with_materials
from .pieces import (
    CLOTH_PROXY as CLOTH_PROXY,
    FEMALE_VARIANTS as FEMALE_VARIANTS,
    VARIANTS as VARIANTS,
    MeshName as MeshName,
    Piece as Piece,
    RefittedPiece as RefittedPiece,
    Variant as Variant,
    in_order as in_order,
)
from .report import PieceReport as PieceReport
from .tails import find_tail as find_tail
from .wearer import Wearer as Wearer, WornBody as WornBody
