// Draws actors, their shadows and the floor with WebGL 2.

import { camera } from "./camera.js";
import { blob, cached, scene } from "./data.js";
import { UNMOVED } from "./maths.js";
import { figureFragment, figureVertex, floorFragment, floorVertex } from "./shaders.js";

/** Metres under the floor, beyond which skin is marked. */
export const SUNK = 0.02;

function link(gl, vertex, fragment) {
  const program = gl.createProgram();
  for (const [kind, source] of [
    [gl.VERTEX_SHADER, vertex],
    [gl.FRAGMENT_SHADER, fragment],
  ]) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(program));
  return { program, uniform: cached((name) => gl.getUniformLocation(program, name)) };
}

export class Renderer {
  /** `redraw` is called when a texture has arrived. */
  constructor(gl, redraw) {
    this.gl = gl;
    this.loading = 0;
    this.buffers = new Map();
    this.figure = link(gl, figureVertex(Math.max(...scene.skeletons.map((one) => one.parents.length))), figureFragment);
    this.floor = link(gl, floorVertex, floorFragment);
    this.textureOf = cached((number) => this.loadTexture(number, redraw));
    this.attributes = gl.createVertexArray();
  }

  loadTexture(number, redraw) {
    const { gl } = this;
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 1, 1, 0, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4).fill(255));
    if (number === null) return texture;
    const image = Object.assign(new Image(), { src: blob(number) });
    this.loading++;
    image.decode().then(() => {
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.SRGB8_ALPHA8, gl.RGBA, gl.UNSIGNED_BYTE, image);
      gl.generateMipmap(gl.TEXTURE_2D);
      if (--this.loading === 0) redraw();
    });
    return texture;
  }

  bind(target, array) {
    const { gl } = this;
    const isNew = !this.buffers.has(array);
    if (isNew) this.buffers.set(array, gl.createBuffer());
    gl.bindBuffer(target, this.buffers.get(array));
    if (isNew) gl.bufferData(target, array, gl.STATIC_DRAW);
    this.unused.delete(array);
  }

  draw(actors) {
    const { gl, floor } = this;
    this.unused = new Set(this.buffers.keys());
    gl.viewport(0, 0, gl.canvas.width, gl.canvas.height);
    gl.clearColor(0.925, 0.933, 0.945, 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);

    // The floor hides nothing, so that what sinks through it can be seen.
    gl.disable(gl.DEPTH_TEST);
    this.drawActors(actors, true);
    gl.useProgram(floor.program);
    gl.bindVertexArray(null);
    gl.uniformMatrix4fv(floor.uniform("lens"), false, camera.matrix);
    gl.uniform3f(floor.uniform("patchOf"), camera.target[0], camera.target[1], 4 + camera.distance);
    gl.enable(gl.BLEND);
    gl.disable(gl.CULL_FACE);
    gl.blendFuncSeparate(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ZERO, gl.ONE);
    gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4);
    gl.disable(gl.BLEND);
    gl.enable(gl.DEPTH_TEST);
    this.drawActors(actors, false);

    for (const array of this.unused) {
      gl.deleteBuffer(this.buffers.get(array));
      this.buffers.delete(array);
    }
  }

  drawActors(actors, isShadow) {
    const { gl } = this;
    const { program, uniform } = this.figure;
    gl.useProgram(program);
    gl.bindVertexArray(this.attributes);
    gl.uniformMatrix4fv(uniform("lens"), false, camera.matrix);
    gl.uniformMatrix3fv(uniform("view"), false, camera.axes.flat());
    gl.uniform1i(uniform("shadow"), isShadow);
    gl.uniform1f(uniform("sunk"), -SUNK);
    for (const actor of actors) {
      const skinning = new Float32Array(actor.skinning.flat());
      for (const { shape, piece, tint, draped } of actor.drawn) {
        const forAll = draped ? UNMOVED : piece.bone !== null && actor.holding(piece);
        const transforms = forAll ? actor.frames.flatMap(() => forAll) : skinning;
        gl.uniformMatrix3x4fv(uniform("skinning"), false, transforms);
        gl.uniform4fv(
          uniform("colour"),
          shape.colour.map((value, i) => value * (tint[i] ?? 1)),
        );
        gl.uniform1f(uniform("cutoff"), shape.cutoff);
        // The game draws one side of a surface, unless its material says otherwise.
        gl[shape.twoSided || isShadow ? "disable" : "enable"](gl.CULL_FACE);
        this.drawShape(draped ?? shape);
      }
    }
  }

  drawShape(shape) {
    const { gl } = this;
    [shape.positions, shape.normals, shape.uvs, shape.bones, shape.weights].forEach((array, location) => {
      this.bind(gl.ARRAY_BUFFER, array);
      gl.enableVertexAttribArray(location);
      const kind = array instanceof Uint8Array ? gl.UNSIGNED_BYTE : gl.FLOAT;
      gl.vertexAttribPointer(location, (3 * array.length) / shape.positions.length, kind, false, 0, 0);
    });
    this.bind(gl.ELEMENT_ARRAY_BUFFER, shape.triangles);
    gl.bindTexture(gl.TEXTURE_2D, this.textureOf(shape.texture));
    gl.drawElements(gl.TRIANGLES, shape.triangles.length, gl.UNSIGNED_INT, 0);
  }
}
