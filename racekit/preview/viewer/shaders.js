export const figureVertex = (bones) => `#version 300 es
  layout(location = 0) in vec3 position;
  layout(location = 1) in vec3 normal;
  layout(location = 2) in vec2 uv;
  layout(location = 3) in vec4 bones;
  layout(location = 4) in vec4 weights;
  uniform mat3x4 skinning[${bones}];
  uniform mat4 lens;
  uniform mat3 view;
  uniform bool shadow;
  out vec3 world, facing;
  out vec2 place;
  void main() {
    mat3x4 moved = mat3x4(0);
    for (int i = 0; i < 4; i++) moved += weights[i] * skinning[int(bones[i])];
    world = vec4(position, 1) * moved;
    facing = (vec4(normal, 0) * moved) * view;
    place = uv;
    // The light is nearly overhead, so a shadow meets a foot only where the foot meets the floor.
    vec3 seen = shadow ? vec3(world.xy + vec2(-0.12, -0.2) * max(world.z, 0.), 0) : world;
    gl_Position = vec4(seen, 1) * lens;
  }`;

export const figureFragment = `#version 300 es
  precision highp float;
  in vec3 world, facing;
  in vec2 place;
  uniform vec4 colour;
  uniform sampler2D image;
  uniform bool shadow;
  uniform float cutoff, sunk;
  out vec4 pixel;
  void main() {
    vec4 paint = colour * texture(image, place);
    if (paint.a < cutoff) discard;
    vec3 n = normalize(gl_FrontFacing ? facing : -facing);
    vec3 lights = vec3(dot(n, vec3(-.45, .6, .66)), dot(n, vec3(.7, -.1, .7)), dot(n, vec3(.5, .6, -.6)));
    float light = 0.16 + dot(max(lights, 0.), vec3(0.95, 0.25, 0.4));
    if (world.z < sunk) paint.rgb = mix(paint.rgb, vec3(1, 0, 0), 0.75);
    pixel = vec4(shadow ? vec3(0.66, 0.68, 0.72) : pow(paint.rgb * light, vec3(1. / 2.2)), 1);
  }`;

export const floorVertex = `#version 300 es
  uniform mat4 lens;
  uniform vec3 patchOf; // its middle's x and y, and its radius
  out vec2 place, within;
  void main() {
    within = vec2(gl_VertexID % 2, gl_VertexID / 2) * 2. - 1.;
    place = patchOf.xy + within * patchOf.z;
    gl_Position = vec4(place, 0, 1) * lens;
  }`;

export const floorFragment = `#version 300 es
  precision highp float;
  in vec2 place, within;
  out vec4 pixel;
  float lines(float spacing) {
    vec2 cell = place / spacing, width = fwidth(cell);
    vec2 near = max(1. - abs(fract(cell - 0.5) - 0.5) / width, 0.) * (1. - smoothstep(0.03, 0.25, width));
    return max(near.x, near.y);
  }
  void main() {
    float fade = 1. - smoothstep(0.3, 1., length(within));
    pixel = vec4(0.25, 0.28, 0.34, fade * (0.07 + max(0.35 * lines(0.5), 0.1 * lines(0.1))));
  }`;
