"""Every layout against bytes written out here, field by field in file order, with a different value in each field.

A record that is only built and read back can't show that two of its fields have changed places. These bytes can.
"""

import struct
from dataclasses import fields
from typing import NamedTuple

import numpy as np
import pytest

from tpactool.cache import cache_chunks, read_cache
from tpactool.formats.clip import USAGE_FIELDS, ClipRecord
from tpactool.formats.cloth import ClothCook, ClothMap
from tpactool.formats.edit_data import EditData
from tpactool.formats.known import ITEM_RECORDS, SEGMENT_RECORDS
from tpactool.formats.master import MasterKeys, MasterRecord
from tpactool.formats.material import MaterialRecord
from tpactool.formats.metamesh import MetameshRecord, NameTable
from tpactool.formats.optimized import Optimized
from tpactool.formats.skeleton import SkeletonDefinition, SkeletonPhysics, SkeletonRecord
from tpactool.formats.source import FbxSettings, SourceRecord
from tpactool.formats.texture import SourceImage, TextureRecord, TextureSettings
from tpactool.formats.vertex_stream import VertexStream
from tpactool.package import package_chunks, read_package


class Pin(NamedTuple):
    """Bytes, and what they must be read as: a plain value, a list, or values by field name."""

    data: bytes
    value: object


def packed(code):
    return lambda *values: Pin(struct.pack(f"<{len(values)}{code}", *values), values if values[1:] else values[0])


i8, u8, i16, u16, i32, u32, u64, f16, f32 = map(packed, "bBhHiIQef")


def raw(data):
    return Pin(data, data)


def guid(byte):
    return raw(bytes([byte]) * 16)


def text(word):
    return Pin(u32(len(word.encode())).data + word.encode(), word)


def row(*pins):
    return Pin(b"".join(pin.data for pin in pins), [pin.value for pin in pins])


def after(head, pin):
    return Pin(head.data + pin.data, pin.value)


def counted(*pins):
    return after(u32(len(pins)), row(*pins))


def flags(*words):
    return after(u32(0), counted(*map(text, words)))


def record(**pins):
    """A name that begins with _ stands for bytes that the record does not keep, such as a count."""
    return Pin(row(*pins.values()).data, {name: pin.value for name, pin in pins.items() if name[0] != "_"})


def only_if(present, pin, default):
    return pin if present else Pin(b"", default)


def assert_holds(found, expected, place):
    if isinstance(expected, dict):
        for name, value in expected.items():
            member = found[name] if isinstance(found, np.void) else getattr(found, name)
            assert_holds(member, value, f"{place}.{name}")
    elif isinstance(expected, list | tuple):
        assert len(found) == len(expected), place
        for number, value in enumerate(expected):
            assert_holds(found[number], value, f"{place}[{number}]")
    else:
        assert found == expected, place


SKELETON = record(version=u32(0), ignored=u8(1), source=guid(2))

BONES = record(
    name=text("troll_skeleton"),
    bones=counted(
        record(
            name=text("pelvis"),
            parent=i32(-1),
            frame=row(f32(1, 2, 3, 4), f32(5, 6, 7, 8), f32(9, 10, 11, 12), f32(13, 14, 15, 16)),
        )
    ),
)

BODY = record(
    bone=text("l_calf"),
    lower_body=u8(1),
    bone_type=text("biped_calf_l"),
    body_part=text("legs"),
    mass=f32(2),
    ragdoll_start=f32(3, 4, 5, 6),
    ragdoll_end=f32(7, 8, 9, 10),
    ragdoll_radius=f32(11),
    hit_start=f32(12, 13, 14, 15),
    hit_end=f32(16, 17, 18, 19),
    hit_radius=f32(20),
    max_hit_radius=f32(21),
)


def joint(kind, **limits):
    return record(
        version=u32(0),
        kind=text(kind),
        name=text("knee"),
        child=text("l_calf"),
        parent=text("l_thigh"),
        rotation=f32(11, 12, 13, 14),
        position=f32(15, 16, 17, 18),
        limits=record(**limits),
    )


MOTIONS = row(*map(text, ("x", "y", "z", "twist", "swing 1", "swing 2")))
PHYSICS = record(
    bounds_padding=f32(0.5),
    bounds_min=f32(1, 2, 3, 4),
    bounds_max=f32(5, 6, 7, 8),
    usage=text("horse"),
    unknown_name=text("name"),
    unknown_guid=guid(9),
    bodies=counted(BODY),
    unknown=u32(10),
    joints=counted(
        joint(
            "d6", motions=MOTIONS, linear=f32(1), twist_low=f32(2), twist_high=f32(3), swing_1=f32(4), swing_2=f32(5)
        ),
        joint("ik", unknown=u32(1), swing_1=f32(2), swing_2=f32(3), twist_low=f32(4), twist_high=f32(5)),
        joint("hinge", twist_low=f32(1), twist_high=f32(2)),
    ),
)

MASTER = record(
    version=u32(1),
    source=guid(2),
    ignored=u8(3),
    skeleton=guid(4),
    bone_count=u32(5),
    frame_count=u32(6),
    unknown=u32(7),
)


def track(n):
    """Two keys, of numbers from n on."""
    values = row(f32(n + 2, n + 3, n + 4, n + 5), f32(n + 6, n + 7, n + 8, n + 9))
    return record(_count=u32(2), times=f32(n, n + 1), values=values)


KEYS = record(
    name=text("walk"),
    bones=counted(record(rotation=after(u32(0, 16), track(10)), position=after(u32(0, 16), track(20)))),
    root_position=after(u32(0, 16), track(30)),
    root_scale=after(u32(0, 16), track(40)),
)

USAGES = {
    "displacement": {"x": 1, "y": 2, "z": 3, "w": 4, "end_progress": 5},
    "bip_mov_ik": {
        "distance": 6,
        "adjusting_start_0": 7,
        "adjusting_start_1": 8,
        "snapping_duration_0": 9,
        "snapping_duration_1": 10,
        "snapping_start_0": 11,
        "snapping_start_1": 12,
    },
    "quad_movement": {"distance": 13, "pace_switch_min": 14, "pace_switch_max": 15},
    "blend": {"start_progress": 16, "end_progress": 17},
    "mount_change": {"start_progress": 18, "end_progress": 19},
}


def clip(version):
    usages = (record(kind=text(kind), unknown=u32(40), values=f32(*row.values())) for kind, row in USAGES.items())
    return record(
        version=u32(version),
        duration=f32(7.5),
        start=f32(8),
        end=f32(9),
        param_1=f32(10),
        param_2=f32(11),
        param_3=f32(12),
        priority=i32(-13),
        master=guid(14),
        step_points=f32(15, 16, 17, 18),
        sound=text("sound"),
        voice=text("voice"),
        facial_animation=text("face"),
        blends_with_action=text("act_blend"),
        continue_to_action=text("act_next"),
        left_hand_pose=i32(-19),
        right_hand_pose=i32(-20),
        combat_parameter=text("combat"),
        blend_in=f32(21),
        blend_out=f32(22),
        do_not_interpolate=u8(23),
        randomization_weight=i32(-24),
        blends_with_animation=only_if(version >= 4, text("twin"), ""),
        parent_animation_1=only_if(version >= 4, text("first parent"), ""),
        parent_animation_2=only_if(version >= 4, text("second parent"), ""),
        child_index=only_if(version >= 5, i8(-25), -1),
        loading_type=only_if(version >= 4, u8(26), 0),
        do_not_optimize=only_if(version >= 4, u8(27), 0),
        unknown=u32(28),
        flags=counted(text("cyclic"), text("keep")),
        usages=counted(*usages),
    )


def channel(n, stream):
    return record(
        key_count=u16(2), value_bits=u8(n), time_bits=u8(n + 1), maximum=f32(n + 2), minimum=f32(-n), stream=raw(stream)
    )


OPTIMIZED = record(
    version=u32(2),
    flags=u32(5),
    last_key=u32(61),
    end_key=u32(62),
    bones=counted(
        record(
            positions=track(10),
            rotation=channel(8, bytes(range(20))),  # 2 x (3 + 3 x 8 + 9) bits take two words, and 4 bytes follow.
            unknown=track(20),
            unpacked_rotations=track(30),
        )
    ),
    root=channel(7, bytes(range(20, 32))),  # 2 x (3 x 7 + 8) bits take one word.
    start_key=u32(56),
    frame_count=u32(7),
    table_bones=u8(3),
    index_bits=u8(4),
    key_table=raw(bytes(range(40, 52))),  # 7 x 3 x 4 bits, in pieces of 32
    unknown=u16(63),
    runtime_size=u32(64),
)

SOURCE = record(
    version=u32(1),
    path=text("$BASE/trôll.fbx"),
    file_hash=u64(2),
    products=counted(record(kind=guid(3), guid=guid(4))),
    textures=counted(text("skin.png")),
)


def fbx_settings(data_version):
    mesh = record(name=text("body"), options=raw(b"abcdef"), normals=text("computed"), unknown=guid(5))
    return record(
        blend_shapes=only_if(data_version >= 3, text("ignore"), "as_vertex_anim"),
        convert_to_z_up=u8(7),
        strip_shape_names=only_if(data_version != 3, u8(8), 0),
        unit=text("mm"),
        version=u32(3),
        imports=raw(b"ghijkl"),
        meshes=counted(mesh),
        takes=counted(record(name=text("walk"), unknown=u8(9))),
    )


def mesh(version):
    return record(
        active=u8(3),
        lod=i32(4),
        unknown_1=u32(5),
        material_override=guid(6),
        version=u32(version),
        guid=guid(7),
        name=text("body.lod4"),
        flags=flags("uses_cloth_simulation"),
        imported_material=guid(8),
        colour=f32(9, 10, 11, 12),
        second_colour=f32(13, 14, 15, 16),
        argument=f32(17, 18, 19, 20),
        second_argument=f32(21, 22, 23, 24),
        frame_count=i32(25),
        position_count=i32(26),
        triangle_count=i32(27),
        vertex_count=i32(28),
        skin_count=i32(29),
        unknown_2=i32(30),
        bounds_min=f32(31, 32, 33, 34),
        bounds_max=f32(35, 36, 37, 38),
        centre=f32(39, 40, 41, 42),
        radius=f32(43),
        bone_count=i32(44),
        tags=counted(text("face_base_mesh")),
        cloth_reach=f32(45),
        cloth_material=text("wool"),
        cloth_values=f32(46, 47, 48, 49, 50, 51, 52, 53, 54),
        cloth_unknown_2=i32(55),
        cloth_unknown_3=u8(56),
        cloth_unknown_4=u8(57),
        cloth_max_velocity=only_if(version >= 1, f32(58), -1),
        cloth_velocity_factor=only_if(version >= 1, f32(59), 1),
        cloth_unknown_5=only_if(version >= 1, u8(60), 0),
    )


def metamesh(version):
    return record(
        version=u32(version),
        source=guid(2),
        distance=f32(3),
        cloth_body=text("human_body"),
        cloth_mesh=guid(4),
        flags=only_if(version >= 1, flags("keep_state"), ()),
        meshes=counted(mesh(0), mesh(1), mesh(2)),
        original=guid(5),
        variations=counted(guid(6), guid(7)),
        unknown_1=u8(8),
        unknown_2=u8(9),
    )


NAMES = record(names=counted(record(mesh=text("body"), material=text("skin"))))

VERTEX = record(
    position=u32(9),
    normal=f32(10, 11, 12, 13),
    tangent=f32(14, 15, 16, 17),
    bitangent=f32(18, 19, 20, 21),
    normal_again=f32(22, 23, 24, 25),
    uv=f32(26, 27),
    second_uv=f32(28, 29),
    colour=u8(30, 31, 32, 33),
    second_colour=u8(34, 35, 36, 37),
)
EDIT_DATA = record(
    positions=counted(f32(1, 2, 3, 4)),
    unknown=counted(f32(5, 6, 7, 8)),
    vertices=counted(VERTEX),
    triangles=counted(u32(38, 39, 40)),
    frame_times=counted(f32(41)),
    frames=row(record(positions=counted(f32(42, 43, 44, 45)), normals=counted(f32(46, 47, 48, 49)))),
    skin=counted(record(weights=f32(50, 51, 52, 53), bones=u8(54, 55, 56, 57))),
    smoothing_groups=counted(u32(58)),
)


def vertex_stream(index):
    offsets = (224, 228, 232, 240, 248, 260, 272, 284, 300, 304, 308, 312, 320, 324)
    sizes = (4, 4, 8, 8, 12, 12, 12, 16, 4, 4, 4, 8, 4, 8)
    return record(
        indices=counted(index(1), index(2), index(3)),
        _table=row(*map(u64, offsets, sizes)),
        colours=row(u8(4, 5, 6, 7)),
        second_colours=row(u8(8, 9, 10, 11)),
        uvs=row(f32(12, 13)),
        second_uvs=row(f32(14, 15)),
        positions=row(f32(16, 17, 18)),
        positions_again=row(f32(19, 20, 21)),
        normals=row(f32(22, 23, 24)),
        tangents=row(f32(25, 26, 27, 28)),
        weights=row(u8(29, 30, 31, 32)),
        bones=row(u8(33, 34, 35, 36)),
        packed_normals=row(u32(37)),
        half_positions=row(f16(38, 39, 40, 41)),
        packed_tangents=row(u32(42)),
        q_tangents=row(i16(-43, 44, 45, 46)),
    )


def material(body_version):
    return record(
        version=u32(0),
        source=guid(3),
        body_version=u32(body_version),
        render_flags=flags("two_sided"),
        vertex_layout=flags("doubleuv"),
        blend_mode=text("factor"),
        shader=guid(4),
        textures=counted(record(slot=i32(5), texture=guid(6))),
        alpha_threshold=f32(7),
        shader_flags=counted(text("alpha_test")),
        area_map_scale=f32(8),
        area_map_amount=f32(9),
        detail_normal_scale=f32(10),
        normal_strength=f32(11),
        argument=f32(12, 13, 14, 15),
        second_argument=f32(16, 17, 18, 19),
        colour=f32(20, 21, 22, 23),
        second_colour=f32(24, 25, 26, 27),
        render_order=i32(-28),
        mip_bias=f32(29),
        specular_factor=f32(30),
        gloss_factor=f32(31),
        parallax_amount=f32(32),
        parallax_offset=only_if(body_version >= 1, f32(33), 0.5),
        occlusion_factor=f32(34),
        exposure=only_if(body_version >= 2, f32(35), 1),
    )


def texture(version, description_version):
    return record(
        version=u32(version),
        source=guid(4),
        unknown_1=u32(5),
        source_path=text("$BASE/skin.png"),
        source_hash=u64(6),
        unknown_2=u8(7),
        usage_flags=flags("dont_degrade"),
        description_version=u32(description_version),
        dimensions=u8(8),
        width=u32(9),
        height=u32(10),
        depth=u32(11),
        mip_count=u8(12),
        layer_count=u16(13),
        format=text("DXT5"),
        content_flags=flags("has_alpha"),
        platform=only_if(description_version >= 1, text("pc"), "none"),
        unknown_3=only_if(description_version >= 2, u8(14), 0),
        generated=only_if(version >= 1, counted(record(kind=guid(15), guid=guid(16))), ()),
        pixel_hash=only_if(version >= 2, u64(17), 0),
        unknown_4=only_if(version >= 3, raw(bytes(range(32))), f32(0, 0, 0, 1).data * 2),
    )


TEXTURE_SETTINGS = record(usage=text("albedo"), no_mips=u8(1), no_compression=u8(2), options=raw(bytes(range(3, 105))))

TEXTURE_SOURCE = record(
    width=u32(2),
    height=u32(3),
    depth=u32(4),
    layer_count=u32(5),
    mip_count=u32(6),
    format=text("B8G8R8"),
    file_size=u64(7),
)

CLOTH_COOK = record(
    anchor_scale=f32(1),
    constraint_count=u32(2),
    particle_count=u32(3),
    first_moving=u32(4),
    first_updated_normal=u32(5),
    corner_count=u32(6),
    box_minimum=f32(7, 8, 9, 10),
    box_maximum=f32(11, 12, 13, 14),
    rest_lengths=counted(f32(15)),
    pairs=counted(u16(16, 17)),
    constraint_sets=counted(
        record(
            stretch=record(start=u32(18), count=u32(19)),
            bend=record(start=u32(20), count=u32(21)),
            shear=record(start=u32(22), count=u32(23)),
        )
    ),
    triangle_sets=counted(record(count=u32(24), start=u32(25))),
    positions=counted(u32(26), u32(27)),
    normals=counted(u32(28)),
    vertex_particles=counted(u32(29)),
    corners=counted(u32(30)),
    freedom=counted(f32(31)),
    inverse_masses=counted(f32(32)),
    bones=counted(u8(33)),
    weights=counted(f32(34)),
    anchors=counted(record(distance=u16(35), particle=u16(36))),
)

CLOTH_MAP = record(particles=counted(*map(u16, (1, 2, 3))), weights=counted(*map(f32, (4, 5, 6, 7))))

# The record, its segment's data version (0 for an item's metadata), and its bytes.
RECORDS = [
    (SkeletonRecord, 0, SKELETON),
    (SkeletonDefinition, 0, BONES),
    (SkeletonPhysics, 3, PHYSICS),
    (MasterRecord, 0, MASTER),
    (MasterKeys, 0, KEYS),
    *((ClipRecord, 0, clip(version)) for version in range(7)),
    (Optimized, 2, OPTIMIZED),
    (SourceRecord, 0, SOURCE),
    *((FbxSettings, version, fbx_settings(version)) for version in (2, 3, 4)),
    *((MetameshRecord, 0, metamesh(version)) for version in (0, 1)),
    (NameTable, 0, NAMES),
    (EditData, 0, EDIT_DATA),
    *((VertexStream, 1, vertex_stream(index)) for index in (u16, u32)),
    *((MaterialRecord, 0, material(version)) for version in range(3)),
    *((TextureRecord, 0, texture(version, description)) for version in range(4) for description in range(3)),
    *((TextureSettings, version, TEXTURE_SETTINGS) for version in (3, 4)),
    (SourceImage, 0, TEXTURE_SOURCE),
    (ClothCook, 0, CLOTH_COOK),
    (ClothMap, 0, CLOTH_MAP),
]


@pytest.mark.parametrize(("layout", "data_version", "pin"), RECORDS)
def test_a_record_has_each_field_in_its_place(layout, data_version, pin):
    found = layout.parse(pin.data, data_version=data_version)
    assert_holds(found, pin.value, layout.__name__)
    assert found.build(data_version) == pin.data
    assert list(pin.value) == [field.name for field in fields(layout)]


def test_every_record_is_pinned():
    assert {layout for layout, _, _ in RECORDS} == {*ITEM_RECORDS.values(), *SEGMENT_RECORDS.values()}


def test_a_usage_names_its_values_in_file_order():
    usages = ClipRecord.parse(clip(6).data).usages
    assert {usage.kind: dict(zip(USAGE_FIELDS[usage.kind], usage.values, strict=True)) for usage in usages} == USAGES


LZ4_BLOCK = b"\x50hello"  # five bytes as they are


@pytest.mark.parametrize(("version", "table_size"), [(1, 188), (2, 192)])
def test_a_package_has_each_field_in_its_place(tmp_path, version, table_size):
    segment = record(
        _offset=u64(36 + table_size),
        size=u64(5),
        stored_size=u64(6),
        owner=guid(7),
        kind=guid(8),
        hash=u64(9),
        version=u32(10),
        compressed=u8(1),
    )
    item = record(
        kind=guid(11),
        guid=guid(12),
        version=only_if(version == 2, u32(13), 0),
        name=text("club"),
        metadata=after(u64(7), raw(b"details")),
        stored_checksum=u64(14),
        segments=counted(segment),
        dependencies=counted(record(item=guid(15), owner=guid(16), kind=guid(17))),
    )
    pin = record(
        _magic=raw(b"TPAC"),
        version=u32(version),
        guid=guid(3),
        _item_count=u32(1),
        _table_size=u64(table_size),
        items=row(item),
        _data=raw(LZ4_BLOCK),
    )
    (path := tmp_path / "club.tpac").write_bytes(pin.data)
    package = read_package(path)
    assert_holds(package, pin.value, "Package")
    assert package.items[0].segments[0].read() == b"hello"
    assert b"".join(package_chunks(package)) == pin.data


def test_a_cache_has_each_field_in_its_place(tmp_path):
    header = record(magic=raw(b"RDC0"), version=u32(0), entry_count=u32(1), table_size=u64(145))
    segment = record(owner=guid(3), kind=guid(4), _offset=u64(165), size=u64(5), stored_size=u64(6), version=u32(7))
    entry = record(
        item=guid(2), segment=segment, inputs=u64(8, 9, 10, 11, 12, 13, 14, 15), filler=raw(b"fill"), _compressed=u8(1)
    )
    data = header.data + entry.data + LZ4_BLOCK
    (path := tmp_path / "club.rdc").write_bytes(data)
    entries = read_cache(path)
    assert_holds(entries, [entry.value], "cache")
    assert entries[0].segment.read() == b"hello"
    assert b"".join(cache_chunks(entries)) == data
