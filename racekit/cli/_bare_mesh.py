"""The options for a mesh with no rig."""

import click


def _joints(context: click.Context, parameter: click.Parameter, words: tuple[str, ...]) -> dict[str, list[float]]:
    joints = {}
    for word in words:
        name, _, place = word.partition("=")
        try:
            joints[name.strip()] = [float(number) for number in place.strip(" []").split(",")]
        except ValueError:
            raise click.BadParameter(f'"{word}" is not like l_hand=0.7,1.4,0') from None
    return joints


up_option = click.option(
    "--up", metavar="AXIS", help="A bare mesh's axis that points up, such as +z. Default: it is found."
)
forward_option = click.option(
    "--forward", metavar="AXIS", help="The axis that a bare mesh faces, such as -y. Default: it is found."
)
joints_option = click.option(
    "--joint", "joints", metavar="NAME=X,Y,Z", multiple=True, callback=_joints, help="Set one joint of a bare mesh."
)
triangles_option = click.option(
    "--triangles", type=int, metavar="N", help="Simplify to about this many. Default: 30,000 for a dense, bare mesh."
)
