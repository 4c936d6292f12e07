"""Phones, tablets and narrow embeds."""

import pytest
from playwright.sync_api import expect


@pytest.mark.parametrize("size", [(390, 800), (768, 1024)])
def test_the_frustum_stays_in_sight_while_a_field_is_edited(visit, size):
    page = visit(size=size).tab("Pipeline")
    page.field("description").focus()
    expect(page.page.locator("#observer-pane")).to_be_in_viewport(ratio=0.99)
    page.field("eye x").focus()
    pane = page.page.locator("#observer-pane").bounding_box()
    assert page.field("eye x").bounding_box()["y"] >= pane["y"] + pane["height"]
    assert page.page.evaluate("() => document.documentElement.scrollWidth") == size[0]


def test_a_narrow_embed_gives_its_picture_room(visit):
    link = visit().press("Share").press("Save preset").copied("Copy the short link")
    embed = visit(link.replace("/p/", "/embed/"), size=(360, 420), settle=False).page
    embed.wait_for_function("() => canvas.ariaBusy === 'false'")
    assert embed.locator("#image").bounding_box()["width"] > 130
    for name in ("window", "Reset"):
        expect(embed.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)
