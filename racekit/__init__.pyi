from .api.adopt import AdoptResult as AdoptResult, adopt_race as adopt_race
from .api.audit import (
    DeclinedFix as DeclinedFix,
    FileChange as FileChange,
    FixReport as FixReport,
    audit_modules as audit_modules,
    explain_rule as explain_rule,
    fix_modules as fix_modules,
    list_rules as list_rules,
)
from .api.body import BodyReport as BodyReport, NewBody as NewBody, check_body as check_body, new_body as new_body
from .api.build import BuildBatch as BuildBatch, build_race as build_race, build_races as build_races
from .api.doctor import Check as Check, Diagnosis as Diagnosis, diagnose as diagnose
from .api.errors import Failure as Failure, RacekitError as RacekitError
from .api.install import (
    Change as Change,
    InstallBatch as InstallBatch,
    install_races as install_races,
    uninstall_races as uninstall_races,
)
from .api.log import audit_log as audit_log
from .api.morphs import (
    add_face_channels as add_face_channels,
    add_hand_channels as add_hand_channels,
    check_channels as check_channels,
)
from .api.new import new_race as new_race
from .api.physics import FittedBone as FittedBone, PhysicsReport as PhysicsReport, fill_physics as fill_physics
from .api.play import PlayResult as PlayResult, play_races as play_races
from .api.preview import Preview as Preview, preview_race as preview_race
from .api.refit import RefitResult as RefitResult, refit_armour as refit_armour
from .api.reframe import ReframeResult as ReframeResult, reframe_rig as reframe_rig
from .api.retarget import RetargetResult as RetargetResult, retarget_clips as retarget_clips
from .api.rig import RigResult as RigResult, rig_mesh as rig_mesh
from .api.tpac.edit import (
    MasterChanges as MasterChanges,
    PackedModule as PackedModule,
    TaggedHead as TaggedHead,
    pack_module as pack_module,
    set_master_skeleton as set_master_skeleton,
    tag_head as tag_head,
)
from .api.tpac.extract import ExtractedFile as ExtractedFile, Extraction as Extraction, extract_assets as extract_assets
from .api.tpac.list import Asset as Asset, AssetList as AssetList, list_assets as list_assets
from .api.tpac.read import (
    AssetDumps as AssetDumps,
    Verification as Verification,
    dump_assets as dump_assets,
    verify_packages as verify_packages,
)
from .api.types import (
    AssetDump as AssetDump,
    AuditReport as AuditReport,
    Channel as Channel,
    ChannelCheck as ChannelCheck,
    ChannelFault as ChannelFault,
    ChannelsAdded as ChannelsAdded,
    Clan as Clan,
    Clause as Clause,
    ClipReport as ClipReport,
    CountedMesh as CountedMesh,
    Coverage as Coverage,
    Fault as Fault,
    FileCheck as FileCheck,
    Finding as Finding,
    FootMeasures as FootMeasures,
    Hero as Hero,
    KeyedMesh as KeyedMesh,
    LeftOut as LeftOut,
    LogFinding as LogFinding,
    LogReport as LogReport,
    MappedBone as MappedBone,
    Measures as Measures,
    MeshReport as MeshReport,
    PieceReport as PieceReport,
    Rule as Rule,
    Saved as Saved,
    SegmentDump as SegmentDump,
    Selection as Selection,
    TextureSource as TextureSource,
    TroopReport as TroopReport,
    Unchecked as Unchecked,
)
from .api.watch import watch_races as watch_races
from .inputs.recipes import load_recipe as load_recipe
from .recipe import (
    AdoptRecipe as AdoptRecipe,
    ArmourRecipe as ArmourRecipe,
    AttributesRecipe as AttributesRecipe,
    BodyRecipe as BodyRecipe,
    CampaignRecipe as CampaignRecipe,
    ClipsRecipe as ClipsRecipe,
    LooksRecipe as LooksRecipe,
    MorphsRecipe as MorphsRecipe,
    OutputRecipe as OutputRecipe,
    PhysicsRecipe as PhysicsRecipe,
    PieceRecipe as PieceRecipe,
    Recipe as Recipe,
    TroopRecipe as TroopRecipe,
    VoiceRecipe as VoiceRecipe,
    WeaponRecipe as WeaponRecipe,
)
from .results import (
    BodyFigures as BodyFigures,
    BuildResult as BuildResult,
    ChannelReport as ChannelReport,
    PhysicsFigures as PhysicsFigures,
    RaceAssets as RaceAssets,
    RaceReport as RaceReport,
    RuntimeReport as RuntimeReport,
)
