// Draws the scene with WebGL 2. Space is the engine's: +Z up, facing +Y. Quaternions are w, x, y, z.
"use strict";

const scene = JSON.parse(document.getElementById("scene").textContent);
const control = (id) => document.getElementById(id);
const canvas = control("view");
const gl = canvas.getContext("webgl2");
const WIRE_COLOURS = {
  bones: [0.8, 0.05, 0.02, 1], hit: [0, 0.2, 0.75, 1], ragdoll: [0.45, 0.05, 0.6, 1],
  grips: [0.9, 0.35, 0, 1], ground: [0.5, 0.52, 0.56, 1],
};
const HEAD = 13, RIGHT_GRIP = 27, FACE_CHANNELS = 101;

const bytes = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer;
const floats = (text) => new Float32Array(bytes(text));
const row = (array, index, width) => array.subarray(index * width, (index + 1) * width);
const mix = (a, b, t) => a.map((value, i) => value + t * (b[i] - value));

function blend(a, b, t) {
  const sign = Math.sign(a.reduce((sum, value, i) => sum + value * b[i], 0)) || 1;
  const mixed = mix(a, b.map((value) => sign * value), t);
  return mixed.map((value) => value / Math.hypot(...mixed));
}

function boneMatrix([w, x, y, z], origin) {
  return new DOMMatrix([
    1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y), 0,
    2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x), 0,
    2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y), 0,
    ...origin, 1,
  ]);
}

function pose(figure, rotationOf, root = row(figure.origins, 0, 3)) {
  const world = [];
  figure.parents.forEach((parent, bone) => {
    const local = boneMatrix(rotationOf(bone), bone ? row(figure.origins, bone, 3) : root);
    world.push(parent < 0 ? local : world[parent].multiply(local));
  });
  return world;
}

function poseAt(figure, clip, seconds) {
  if (!clip) return pose(figure, (bone) => row(scene.stance, bone, 4));
  const count = figure.parents.length, last = clip.roots.length / 3 - 1;
  const time = (seconds * clip.fps) % last, frame = Math.floor(time), t = time - frame;
  const key = (bone, at) => row(clip.rotations, at * count + bone, 4);
  const root = mix(row(clip.roots, frame, 3), row(clip.roots, frame + 1, 3), t);
  return pose(figure, (bone) => blend(key(bone, frame), key(bone, frame + 1), t), root);
}

function makeProgram() {
  const sources = [[gl.VERTEX_SHADER, `#version 300 es
    layout(location = 0) in vec3 position; layout(location = 1) in vec3 normal; layout(location = 2) in vec2 uv;
    layout(location = 3) in vec4 bones; layout(location = 4) in vec4 weights;
    uniform mat4 skin[28], view, lens;
    out vec3 facing; out vec2 place;
    void main() {
      mat4 moved = mat4(0);
      for (int i = 0; i < 4; i++) moved += weights[i] * skin[int(bones[i])];
      facing = mat3(view * moved) * normal;
      place = uv;
      gl_Position = lens * view * moved * vec4(position, 1);
    }`], [gl.FRAGMENT_SHADER, `#version 300 es
    precision highp float;
    in vec3 facing; in vec2 place;
    uniform vec4 colour; uniform sampler2D image; uniform bool textured, lit; uniform float cutoff;
    out vec4 pixel;
    void main() {
      vec4 paint = textured ? colour * texture(image, place) : colour;
      if (paint.a < cutoff) discard;
      vec3 n = normalize(gl_FrontFacing ? facing : -facing);
      float light = 0.16 + 0.95 * max(dot(n, vec3(-0.45, 0.6, 0.66)), 0.) + 0.25 * max(dot(n, vec3(0.7, -0.1, 0.7)), 0.);
      pixel = vec4(pow(paint.rgb * (lit ? light : 1.), vec3(1. / 2.2)), 1);
    }`]];
  const program = gl.createProgram();
  for (const [kind, source] of sources) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  return (name) => gl.getUniformLocation(program, name);
}

function upload(target, data) {
  const buffer = gl.createBuffer();
  gl.bindBuffer(target, buffer);
  gl.bufferData(target, data, gl.STATIC_DRAW);
  return buffer;
}

function prepare(drawn) {
  drawn.array = gl.createVertexArray();
  gl.bindVertexArray(drawn.array);
  [["positions", 3], ["normals", 3], ["uvs", 2], ["bones", 4], ["weights", 4]].forEach(([name, width], location) => {
    if (!drawn[name]) return;
    drawn[name] = floats(drawn[name]);
    const buffer = upload(gl.ARRAY_BUFFER, drawn[name]);
    if (name === "positions") drawn.positionBuffer = buffer;
    gl.enableVertexAttribArray(location);
    gl.vertexAttribPointer(location, width, gl.FLOAT, false, 0, 0);
  });
  if (drawn.triangles) upload(gl.ELEMENT_ARRAY_BUFFER, drawn.triangles = new Uint32Array(bytes(drawn.triangles)));
}

async function loadTexture(address) {
  const image = Object.assign(new Image(), { src: address });
  await new Promise((done) => { image.onload = done; });
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.SRGB8_ALPHA8, gl.RGBA, gl.UNSIGNED_BYTE, image);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
  return texture;
}

function applyChannels() {
  const face = [control("face")?.value, control("amount")?.value], hands = [control("hands")?.value, 1];
  for (const drawn of scene.figures[0].drawn.filter((each) => each.channels?.length)) {
    const [channel, amount] = drawn.channels.length === FACE_CHANNELS ? face : hands;
    const { vertices, offsets } = drawn.channels[channel] ?? drawn.channels[0];
    const positions = drawn.positions.slice(), moves = floats(offsets);
    new Uint32Array(bytes(vertices)).forEach((vertex, i) => {
      for (let axis = 0; axis < 3; axis++) positions[3 * vertex + axis] += amount * moves[3 * i + axis];
    });
    gl.bindBuffer(gl.ARRAY_BUFFER, drawn.positionBuffer);
    gl.bufferData(gl.ARRAY_BUFFER, positions, gl.STATIC_DRAW);
  }
}

const camera = { turn: 20, tilt: 8, zoom: 1 };

function aim(uniform, race, world) {
  const bone = { head: HEAD, hand: RIGHT_GRIP }[control("focus").value];
  const joint = bone && [world[bone].m41, world[bone].m42, world[bone].m43 + (bone === HEAD ? 0.08 : 0)];
  const centre = bone ? joint.map((value) => value * race.scale) : [-scene.beside / 3, 0, scene.height / 2];
  const aspect = canvas.width / canvas.height;
  const span = bone ? 0.36 * scene.height : Math.max(1.2 * scene.height, (2 * scene.beside + 1) / aspect);
  const half = span / camera.zoom / 2;
  const view = new DOMMatrix().rotate(camera.tilt - 90, 0, 0).rotate(0, 0, 180 + camera.turn)
    .translate(...centre.map((value) => -value));
  gl.uniformMatrix4fv(uniform("view"), false, view.toFloat32Array());
  gl.uniformMatrix4fv(uniform("lens"), false, new DOMMatrix().scale(1 / half / aspect, 1 / half, -0.02).toFloat32Array());
}

function drawFigure(uniform, figure, world, textures) {
  const placed = new DOMMatrix().translate(figure.x, 0, 0).scale3d(figure.scale);
  const skin = world.flatMap((matrix, bone) => [...placed.multiply(matrix).multiply(figure.unbind[bone]).toFloat32Array()]);
  gl.uniformMatrix4fv(uniform("skin"), false, skin);
  for (const drawn of figure.drawn) {
    if (control(drawn.group)?.checked === false) continue;
    gl.bindVertexArray(drawn.array);
    gl.uniform4fv(uniform("colour"), drawn.colour ?? WIRE_COLOURS[drawn.group]);
    gl.uniform1f(uniform("cutoff"), drawn.cutoff ?? 0);
    gl.uniform1i(uniform("lit"), Boolean(drawn.triangles));
    gl.uniform1i(uniform("textured"), drawn.texture in textures);
    gl.bindTexture(gl.TEXTURE_2D, textures[drawn.texture] ?? null);
    gl.depthFunc(["bones", "ragdoll"].includes(drawn.group) ? gl.ALWAYS : gl.LEQUAL);  // they lie inside the skin
    if (drawn.triangles) gl.drawElements(gl.TRIANGLES, drawn.triangles.length, gl.UNSIGNED_INT, 0);
    else gl.drawArrays(gl.LINES, 0, drawn.positions.length / 3);
  }
}

function listen() {
  canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
  canvas.onpointermove = (event) => {
    if (!event.buttons) return;
    control("spin").checked = false;
    camera.turn += event.movementX / 2;
    camera.tilt = Math.min(Math.max(camera.tilt + event.movementY / 2, -30), 85);
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    camera.zoom = Math.min(Math.max(camera.zoom * Math.exp(-event.deltaY / 800), 0.3), 8);
  };
  for (const id of ["face", "amount", "hands"]) control(id)?.addEventListener("input", applyChannels);
}

async function start() {
  const uniform = makeProgram(), textures = await Promise.all(scene.textures.map(loadTexture));
  scene.stance = floats(scene.stance);
  for (const clip of scene.clips) Object.assign(clip, { rotations: floats(clip.rotations), roots: floats(clip.roots) });
  for (const figure of scene.figures) {
    Object.assign(figure, { rotations: floats(figure.rotations), origins: floats(figure.origins) });
    figure.unbind = pose(figure, (bone) => row(figure.rotations, bone, 4)).map((matrix) => matrix.inverse());
    figure.drawn.forEach(prepare);
  }
  listen();
  applyChannels();
  gl.enable(gl.DEPTH_TEST);
  gl.clearColor(0.925, 0.933, 0.945, 1);

  const [race, human] = scene.figures, standing = poseAt(human);
  let before = performance.now(), seconds = 0;
  (function draw() {
    const step = (performance.now() - before) / 1000;
    before = performance.now();
    if (control("play").checked) seconds += step;
    if (control("spin").checked) camera.turn += 18 * step;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    gl.viewport(0, 0, width, height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    const world = poseAt(race, scene.clips[control("clip").value], seconds);
    aim(uniform, race, world);
    if (control("focus").value === "all") drawFigure(uniform, human, standing, textures);
    drawFigure(uniform, race, world, textures);
    requestAnimationFrame(draw);
  })();
}

if (gl) start();
else canvas.replaceWith("This browser has no WebGL 2. Open preview.glb in a 3D viewer instead.");
