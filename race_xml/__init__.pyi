from . import monster_fields as monster_fields
from .actions import (
    MELEE_BLOCKED as MELEE_BLOCKED,
    MELEE_RELEASE as MELEE_RELEASE,
    Slots as Slots,
    SwingActions as SwingActions,
    default_slots as default_slots,
    read_hit_windows as read_hit_windows,
    read_slots as read_slots,
)
from .attributes import check_attributes as check_attributes, mans_scale as mans_scale
from .campaign.heroes import WANDERER_STRINGS as WANDERER_STRINGS
from .campaign.wardrobe import armour_to_refit as armour_to_refit
from .campaign.world import (
    CLANS as CLANS,
    HEROES as HEROES,
    KINGDOMS as KINGDOMS,
    PLAYERS_FAMILY as PLAYERS_FAMILY,
    SETTLEMENTS as SETTLEMENTS,
    TEXTS as TEXTS,
)
from .catalogue import (
    ARMOUR_TYPES as ARMOUR_TYPES,
    ArmourItem as ArmourItem,
    Catalogue as Catalogue,
    is_true as is_true,
    item_of as item_of,
    kind_of as kind_of,
    name_of as name_of,
)
from .checks import check_race_count as check_race_count
from .cloth_bodies import (
    CLOTH_BODIES as CLOTH_BODIES,
    ClothBody as ClothBody,
    cloth_bodies_root as cloth_bodies_root,
    read_cloth_bodies as read_cloth_bodies,
    read_cloth_body as read_cloth_body,
)
from .covers import (
    BAREHEADED as BAREHEADED,
    NAKED as NAKED,
    CoverChoice as CoverChoice,
    Head as Head,
    chosen_covers as chosen_covers,
    cover_in as cover_in,
    cover_of as cover_of,
    native_covers as native_covers,
    with_covers as with_covers,
)
from .documents import (
    ACTION_SETS as ACTION_SETS,
    ACTION_TYPES as ACTION_TYPES,
    BODY_PROPERTIES as BODY_PROPERTIES,
    CULTURES as CULTURES,
    ITEMS as ITEMS,
    MONSTERS as MONSTERS,
    ROSTERS as ROSTERS,
    SKINS as SKINS,
    TROOPS as TROOPS,
    Document as Document,
    load_document as load_document,
    may_set as may_set,
)
from .face_keys import (
    KEY_STEPS as KEY_STEPS,
    SLIDER_STEPS as SLIDER_STEPS,
    choose_style as choose_style,
    number as number,
    roll_face as roll_face,
)
from .files import (
    LFS_POINTER as LFS_POINTER,
    NOT_READ as NOT_READ,
    Element as Element,
    Folder as Folder,
    Origin as Origin,
    Problem as Problem,
    XmlError as XmlError,
    XmlFile as XmlFile,
    find_path as find_path,
    list_names as list_names,
    read_xml as read_xml,
)
from .game import (
    GAME_VARIABLE as GAME_VARIABLE,
    Game as Game,
    find_game as find_game,
    game_modules as game_modules,
    load_order as load_order,
    open_game as open_game,
    sort_modules as sort_modules,
)
from .generate import generate_module as generate_module, module_version as module_version
from .ids import (
    MAX_CLIP_NAME as MAX_CLIP_NAME,
    MAX_ID as MAX_ID,
    MAX_SET_ID as MAX_SET_ID,
    MONSTER_SUFFIXES as MONSTER_SUFFIXES,
    check_id as check_id,
    check_module_id as check_module_id,
    check_object_id as check_object_id,
    check_text as check_text,
    name_from_id as name_from_id,
    tidy_id as tidy_id,
)
from .items import add_items as add_items
from .launcher import (
    enabled_ids as enabled_ids,
    refuse_while_running as refuse_while_running,
    running_programs as running_programs,
)
from .modules import OFFICIAL_IDS as OFFICIAL_IDS, LoadStep as LoadStep, Module as Module, read_module as read_module
from .monster_fields import BONE_LISTS as BONE_LISTS
from .programs import (
    CLIENT_FOLDERS as CLIENT_FOLDERS,
    EDITOR_FOLDER as EDITOR_FOLDER,
    client_folder as client_folder,
    game_logs as game_logs,
    game_program as game_program,
    logs_in as logs_in,
    start_arguments as start_arguments,
    with_dll as with_dll,
)
from .schemas import schema_for as schema_for
from .sounds import SOUND_CATEGORIES as SOUND_CATEGORIES, read_sounds as read_sounds, sound_seconds as sound_seconds
from .spec import (
    HUMAN_SKELETON as HUMAN_SKELETON,
    Adoption as Adoption,
    Armour as Armour,
    AttributeTables as AttributeTables,
    BodyKind as BodyKind,
    CampaignSpec as CampaignSpec,
    Clan as Clan,
    CopyTroops as CopyTroops,
    Cover as Cover,
    Hero as Hero,
    Meshes as Meshes,
    NewItem as NewItem,
    NewTroop as NewTroop,
    NewWeapon as NewWeapon,
    Parts as Parts,
    RaceItem as RaceItem,
    RaceSpec as RaceSpec,
    Selection as Selection,
    SetChange as SetChange,
    SkinBody as SkinBody,
    Style as Style,
    StyleKind as StyleKind,
    SwitchTroops as SwitchTroops,
    TroopChanges as TroopChanges,
    TroopSpec as TroopSpec,
    Voice as Voice,
    WholeBody as WholeBody,
    mesh_prefix as mesh_prefix,
)
from .stores import is_game as is_game
from .tones import (
    FEWEST_POINTS as FEWEST_POINTS,
    MOST_POINTS as MOST_POINTS,
    colour_at as colour_at,
    gradient as gradient,
)
from .troop_report import (
    CUSTOM_BATTLE_CULTURES as CUSTOM_BATTLE_CULTURES,
    CUSTOM_BATTLE_LISTS as CUSTOM_BATTLE_LISTS,
    TroopReport as TroopReport,
)
from .voices import MODULE_SOUNDS as MODULE_SOUNDS, SOUND_FOLDER as SOUND_FOLDER, VOICES as VOICES
from .weapons import WEAPON_KINDS as WEAPON_KINDS, kind_like as kind_like
from .xslt import XSL as XSL, added_by as added_by, node as node, serialise as serialise, stylesheet as stylesheet
