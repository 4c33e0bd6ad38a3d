"""racekit tpac"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from racekit.cli._options import PATH, force_option, game_option, json_option
from racekit.cli._output import finish_batch, print_json, print_notes, progress_bar

if TYPE_CHECKING:
    from racekit.api.tpac.list import Asset
    from racekit.api.tpac.read import Verification
    from tpactool import Saved

_paths = click.argument("paths", nargs=-1, required=True, type=PATH)
_types = click.option(
    "-t",
    "--type",
    "types",
    multiple=True,
    metavar="TYPE",
    help="skeleton, master, clip, metamesh, material, texture...",
)
_name = click.option("-n", "--name", metavar="NAME", help="A name, a part of one, or a pattern with * and ?.")
_output = click.option(
    "-o", "--output", type=PATH, metavar="OUT", help="Write here. Default: in place, keeping a backup."
)
_dry_run = click.option("--dry-run", is_flag=True, help="Report, and write nothing.")


@click.group("tpac", short_help="List, check, extract, patch and publish packages.")
def command() -> None:
    """Work with the game's .tpac packages and .rdc caches. PATHS are files, or folders to search."""


@command.command("list")
@_paths
@_types
@_name
@json_option
def list_(as_json: bool, **options: Any) -> None:
    """List assets with their types and GUIDs."""
    from racekit.api.tpac.list import list_assets

    result = list_assets(**options)
    if as_json:
        print_json(result)
    elif result.assets or not result.failures:
        _print_assets(result.assets)
    finish_batch(result.failures, ok=not result.failures)


def _print_assets(assets: "tuple[Asset, ...]") -> None:
    lines, package = [], None
    for asset in assets:
        if asset.package is not package:
            lines.append(str(package := asset.package))
        lines.append(f"  {asset.guid}  {asset.type:<9} {asset.name}")
    lines.append(f"{len(assets)} asset{'s' * (len(assets) != 1)}.")
    click.echo("\n".join(lines), color=True)  # There are no colours, and looking for some to strip takes time.


@command.command()
@_paths
@_types
@_name
@click.option("--full", is_flag=True, help="Add every vertex and key. Best with --json.")
@json_option
def dump(as_json: bool, **options: Any) -> None:
    """Show assets' records, with a skeleton's bones, bodies and joints as tables."""
    from racekit.api.tpac.read import dump_assets
    from tpactool import dump_lines

    result = dump_assets(**options)
    if as_json:
        print_json(result)
    else:
        for asset in result.assets:
            click.echo("\n".join(dump_lines(asset)))
    finish_batch(result.failures, ok=not result.failures)


@command.command()
@_paths
@json_option
def verify(paths: tuple[Path, ...], as_json: bool) -> None:
    """Check sizes, hashes and caches, and that each known record rebuilds to its bytes.

    It says nothing of whether the assets make a working race: `racekit audit` does.
    """
    from racekit.api.tpac.read import verify_packages

    with progress_bar("Verifying") as progress:
        result = verify_packages(paths, progress)
    if as_json:
        print_json(result)
    else:
        _print_verification(result)
    finish_batch((), result.ok)


def _print_verification(result: "Verification") -> None:
    checks = (*result.packages, *result.caches)
    faults = [fault for check in checks for fault in check.faults]
    for fault in faults:
        click.echo(f"{fault.severity}  {fault.code}  {fault.message}" + (f"\n  {fault.fix}" if fault.fix else ""))
    caches = len(result.caches) + len({check.cache for check in result.packages} - {None})
    errors, warnings = (sum(fault.severity == level for fault in faults) for level in ("error", "warning"))
    click.echo(
        f"Packages: {len(result.packages)}. Caches: {caches}. Items: {sum(check.items for check in checks)}. "
        f"Records rebuilt: {sum(check.rebuilt for check in checks)}. Errors: {errors}. Warnings: {warnings}."
    )


@command.command()
@_paths
@click.option("-o", "--output", type=PATH, metavar="DIR", help="The folder to write in. Default: extracted.")
@_types
@_name
@click.option(
    "--format", "formats", multiple=True, metavar="FORMAT", help="glb, gltf or fbx; png or dds. Default: glb, png."
)
@click.option("--lods", "all_lods", is_flag=True, help="Write every LOD of a mesh, not only the finest.")
@click.option("--skeleton", metavar="NAME", help="The skeleton for meshes and clips. Default: the one that fits.")
@game_option
@force_option
@json_option
def extract(as_json: bool, **options: Any) -> None:
    """Write meshes, skeletons and clips as glTF or FBX, and textures as PNG or DDS."""
    from racekit.api.tpac.extract import extract_assets

    with progress_bar("Extracting") as progress:
        result = extract_assets(**options, progress=progress)
    if as_json:
        print_json(result)
    else:
        for file in result.files:
            click.echo(f"Wrote {file.path}")
        print_notes(result.notes)
    finish_batch(result.failures, ok=not result.failures)


@command.command()
@click.argument("module", type=PATH)
@click.option(
    "-o", "--output", type=PATH, metavar="OUT", help="A file or folder. Default: its AssetPackages/pack0.tpac."
)
@force_option
@json_option
def pack(as_json: bool, **options: Any) -> None:
    """Publish a module's Assets and caches as one package, as the Kit does."""
    from racekit.api.tpac.edit import pack_module

    result = pack_module(**options)
    if as_json:
        print_json(result)
    else:
        click.echo(f"Wrote {result.path}: {result.items} items from {result.packages} packages.")
        print_notes(result.notes)


@command.command("tag-head")
@_paths
@click.option("-n", "--name", metavar="NAME", help="The head's metamesh, if there are several.")
@click.option("--base", metavar="MESH", help="The face and neck.")
@click.option("--eye", metavar="MESH", help="Both eyes.")
@click.option("--mouth", metavar="MESH", help="The inside of the mouth.")
@click.option("--eyelash", metavar="MESH", help="The lashes.")
@_output
@_dry_run
@force_option
@json_option
def tag_head_(as_json: bool, **options: Any) -> None:
    """Tag a Kit-imported head's face, eyes and mouth.

    Parts are recognised by their names, such as head.eye, unless you name them. Run it again after each re-import.
    """
    from racekit.api.tpac.edit import tag_head

    result = tag_head(**options)
    if as_json:
        print_json(result)
    else:
        for mesh, tags in result.tags.items():
            click.echo(f"{mesh}: {', '.join(tags) or 'no tag'}")
        _print_saved([result.saved] if result.saved else [])
        print_notes(result.notes)


@command.command("set-skeleton")
@_paths
@click.option("--skeleton", metavar="NAME", help="Such as human_skeleton. Default: the module's only one.")
@_name
@click.option("--all", "replace_set", is_flag=True, help="Also change masters that name another skeleton.")
@game_option
@_output
@_dry_run
@force_option
@json_option
def set_skeleton(as_json: bool, **options: Any) -> None:
    """Set the skeleton of masters that name none, as a fresh import leaves them."""
    from racekit.api.tpac.edit import set_master_skeleton

    result = set_master_skeleton(**options)
    if as_json:
        print_json(result)
    else:
        click.echo("\n".join(f"{name}: {result.skeleton}" for name in result.masters) or "Every master has a skeleton.")
        _print_saved(list(result.saved))
        print_notes(result.notes)


def _print_saved(files: "list[Saved]") -> None:
    written = [saved for saved in files if saved.changed]
    for saved in written:
        click.echo(f"Wrote {saved.path}" + (f". The old package is kept as {saved.backup}" if saved.backup else ""))
    if not written:
        click.echo("Nothing was written.")
