"""What a preview page holds, read without a browser."""

import json

from lxml import html


def read_scene(page):
    return json.loads(html.parse(page, html.HTMLParser(huge_tree=True)).find(".//script[@id='scene']").text)


def subject(scene, label):
    return next(one for one in scene["subjects"] if one["label"] == label)
