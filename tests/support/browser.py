"""A preview page in Chromium, and what it draws."""

import io
import json
import shutil
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image

# Counts the draw calls, and on request reads back where the page's own vertex shader puts each vertex.
_SPY = """
const gl = WebGL2RenderingContext.prototype, { linkProgram, drawElements } = gl;
window.spy = { draws: 0, vertices: null };
gl.linkProgram = function (program) {
  if (this.getAttachedShaders(program).some((shader) => this.getShaderSource(shader).includes("skinning")))
    this.transformFeedbackVaryings(program, ["world"], this.INTERLEAVED_ATTRIBS);
  linkProgram.call(this, program);
};
gl.drawElements = function (...parameters) {
  spy.draws++;
  drawElements.apply(this, parameters);
  if (!spy.vertices || !this.isEnabled(this.DEPTH_TEST)) return;
  this.bindBuffer(this.ARRAY_BUFFER, this.getVertexAttrib(0, this.VERTEX_ATTRIB_ARRAY_BUFFER_BINDING));
  const found = new Float32Array(this.getBufferParameter(this.ARRAY_BUFFER, this.BUFFER_SIZE) / 4);
  this.bindBufferBase(this.TRANSFORM_FEEDBACK_BUFFER, 0, this.createBuffer());
  this.bufferData(this.TRANSFORM_FEEDBACK_BUFFER, found.byteLength, this.STREAM_READ);
  this.beginTransformFeedback(this.POINTS);
  this.drawArrays(this.POINTS, 0, found.length / 3);
  this.endTransformFeedback();
  this.getBufferSubData(this.TRANSFORM_FEEDBACK_BUFFER, 0, found);
  spy.vertices.push([...found]);
};
"""


@contextmanager
def chromium():
    path = shutil.which("chromium") or pytest.skip("Chromium is not on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=path, args=["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
        )
        yield browser
        browser.close()


class Viewer:
    def __init__(self, browser):
        self.page = browser.new_page(has_touch=True)
        self.page.set_default_timeout(30_000)
        self.errors, self.requests = [], []
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.add_init_script(_SPY)

    def open(self, file, width=900, height=480):
        self.errors.clear()
        self.page.set_viewport_size({"width": width, "height": height})
        self.page.goto(file.resolve().as_uri())
        self.settle()
        return self.page

    def settle(self):
        self.page.wait_for_selector("#view[aria-busy=false]")

    def choose(self, label):
        self.page.click("#tab-people")
        self.page.select_option("#subjects", label=label)

    def pixels(self):
        """The view as the user sees it, as whole numbers (rows, columns, 3)."""
        self.settle()
        hidden = "#toolbar, #contact { visibility: hidden } #view { outline: none }"
        shot = self.page.screenshot(clip=self.page.locator("#view").bounding_box(), style=hidden)
        return np.asarray(Image.open(io.BytesIO(shot)).convert("RGB")).astype(int)

    def where(self, colour):
        """The columns and rows (n, 2) of the pixels that are plainly red, green or blue."""
        return np.argwhere(coloured(self.pixels(), colour))[:, ::-1]

    def vertices(self):
        """For each mesh that is drawn, its vertices (n, 3) as the graphics card placed them."""
        self.settle()
        found = self.page.evaluate("""async () => {
            spy.vertices = [];
            (await import("viewer/stage.js")).redraw();
            await new Promise(requestAnimationFrame);
            const found = spy.vertices;
            spy.vertices = null;
            return JSON.stringify(found);
        }""")
        return [np.reshape(mesh, (-1, 3)) for mesh in json.loads(found)]

    def draws_in_ten_frames(self):
        return self.page.evaluate("""async () => {
            const before = spy.draws;
            for (let i = 0; i < 10; i++) await new Promise(requestAnimationFrame);
            return spy.draws - before;
        }""")


def coloured(pixels, colour):
    channel = ("red", "green", "blue").index(colour)
    return (pixels[..., channel] > 80) & (np.delete(pixels, channel, axis=-1).max(axis=-1) < 25)
