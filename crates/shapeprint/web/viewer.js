// A mesh or point cloud on a canvas, to turn, zoom and pick from. The projection is orthographic.

import { element } from "./dom.js";

const VERTEX_SHADER = `#version 300 es
uniform mat3 turn;
uniform vec2 zoom;
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 colour;
out vec3 own, seen, tint;
void main() {
  own = position;
  seen = position * turn;
  tint = colour;
  gl_Position = vec4(seen.xy * zoom, -0.5 * seen.z, 1.0);
  gl_PointSize = 3.0;
}`;
const FRAGMENT_SHADER = `#version 300 es
precision highp float;
uniform vec4 region;
uniform bool isCloud;
in vec3 own, seen, tint;
out vec4 pixel;
void main() {
  // A normal from the screen's derivatives faces the viewer, whatever the winding.
  vec3 normal = normalize(cross(dFdx(seen), dFdy(seen)));
  float light = isCloud ? 0.7 + 0.3 * seen.z : 0.35 + 0.25 * abs(normal.z) + 0.5 * max(dot(normal, vec3(-0.4, 0.6, 0.69)), 0.0);
  pixel = vec4(light * mix(tint, vec3(1.0, 0.45, 0.1), distance(own, region.xyz) < region.w ? 0.75 : 0.0), 1.0);
}`;
const PLAIN = [150, 186, 226];
const KEY_TURNS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEY_ZOOMS = { "+": 1.2, "=": 1.2, "-": 1 / 1.2 };
/** A pointer that moves fewer pixels than this clicks. */
const SLIP = 5;

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const blend = (a, b, x, y) => a.map((value, axis) => x * value + y * b[axis]);

export class Viewer {
  /** Called with a point of the shape, in its own coordinates. */
  onPick;
  region;
  /** The directions, in the shape, of right, up and towards the viewer. */
  #axes;
  #zoom = 0.95;
  #isDue = false;
  #gl; #program; #colours; #mesh; #centre; #points; #corners;

  constructor(mesh, name, signal) {
    this.canvas = element("canvas", { tabindex: 0, role: "application", "aria-label": `${name}. Arrow keys turn it, and plus and minus zoom.` });
    const gl = (this.#gl = this.canvas.getContext("webgl2", { preserveDrawingBuffer: true }));
    if (!gl) throw new Error("This browser cannot show shapes in 3D: WebGL 2 is off.");
    this.#mesh = mesh;
    const extreme = (choose, axis) => mesh.positions.reduce((best, point) => choose(best, point[axis]), mesh.positions[0][axis]);
    this.#centre = [0, 1, 2].map((axis) => (extreme(Math.min, axis) + extreme(Math.max, axis)) / 2);
    this.radius = mesh.positions.reduce((most, point) => Math.max(most, Math.hypot(...blend(point, this.#centre, 1, -1))), 0) || 1;
    this.#points = mesh.positions.map((point) => this.#inUnitBall(point));
    this.#corners = mesh.triangles.length ? mesh.triangles.flat() : [...this.#points.keys()];

    this.#program = gl.createProgram();
    for (const [type, source] of [[gl.VERTEX_SHADER, VERTEX_SHADER], [gl.FRAGMENT_SHADER, FRAGMENT_SHADER]]) {
      const shader = gl.createShader(type);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(this.#program, shader);
    }
    gl.linkProgram(this.#program);
    gl.useProgram(this.#program);
    gl.enable(gl.DEPTH_TEST);
    this.#upload(0, gl.createBuffer(), this.#corners.flatMap((vertex) => this.#points[vertex]));
    this.#colours = gl.createBuffer();
    this.paint();
    this.#axes = mesh.view;
    this.#listen();
    const watcher = new ResizeObserver(() => this.#redraw());
    watcher.observe(this.canvas);
    // A page may hold only a few contexts.
    signal.addEventListener("abort", () => {
      watcher.disconnect();
      gl.getExtension("WEBGL_lose_context")?.loseContext();
    });
  }

  /** A colour for each vertex; without, the shape's own. */
  paint(colours = this.#mesh.vertex_colours) {
    const colour = (vertex, corner) => colours?.[vertex] ?? this.#mesh.face_colours?.[Math.floor(corner / 3)] ?? PLAIN;
    this.#upload(1, this.#colours, this.#corners.flatMap(colour).map((channel) => channel / 255));
    this.#redraw();
  }

  /** Tints what lies within `radius` of `centre`. */
  mark(region) {
    this.region = region;
    this.#redraw();
  }

  #inUnitBall(point) {
    return point.map((value, axis) => (value - this.#centre[axis]) / this.radius);
  }

  #upload(location, buffer, numbers) {
    const gl = this.#gl;
    gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(numbers), gl.STATIC_DRAW);
    gl.enableVertexAttribArray(location);
    gl.vertexAttribPointer(location, 3, gl.FLOAT, false, 0, 0);
  }

  /** Pixels to a unit of the unit ball. */
  get #scale() {
    return (this.#zoom * Math.min(this.canvas.clientWidth, this.canvas.clientHeight)) / 2;
  }

  #redraw() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      const [gl, { clientWidth, clientHeight }] = [this.#gl, this.canvas];
      const uniform = (name) => gl.getUniformLocation(this.#program, name);
      const isCloud = !this.#mesh.triangles.length;
      [this.canvas.width, this.canvas.height] = [clientWidth * devicePixelRatio, clientHeight * devicePixelRatio];
      gl.viewport(0, 0, this.canvas.width, this.canvas.height);
      gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
      gl.uniformMatrix3fv(uniform("turn"), false, this.#axes.flat());
      gl.uniform2f(uniform("zoom"), (2 * this.#scale) / clientWidth, (2 * this.#scale) / clientHeight);
      gl.uniform4fv(uniform("region"), this.region ? [...this.#inUnitBall(this.region.centre), this.region.radius / this.radius] : [0, 0, 0, 0]);
      gl.uniform1i(uniform("isCloud"), isCloud);
      gl.drawArrays(isCloud ? gl.POINTS : gl.TRIANGLES, 0, this.#corners.length);
    });
  }

  /** By angles, as a drag to the right and down would. */
  #turn(across, down) {
    let [right, up, near] = this.#axes;
    [right, near] = [blend(right, near, Math.cos(across), Math.sin(across)), blend(near, right, Math.cos(across), -Math.sin(across))];
    [up, near] = [blend(up, near, Math.cos(down), -Math.sin(down)), blend(near, up, Math.cos(down), Math.sin(down))];
    this.#axes = [right, up, near];
    this.#redraw();
  }

  #magnify(factor) {
    this.#zoom = Math.min(Math.max(this.#zoom * factor, 0.3), 30);
    this.#redraw();
  }

  /** The nearest point of the surface under a place in the view, or else the vertex closest to it. */
  #pick(x, y) {
    const seen = this.#points.map((point) => [dot(point, this.#axes[0]) - x, dot(point, this.#axes[1]) - y, dot(point, this.#axes[2])]);
    let depth = -Infinity;
    for (const triangle of this.#mesh.triangles) {
      const [a, b, c] = triangle.map((vertex) => seen[vertex]);
      const areas = [[b, c], [c, a], [a, b]].map(([p, q]) => p[0] * q[1] - p[1] * q[0]);
      const weights = areas.map((area) => area / (areas[0] + areas[1] + areas[2]));
      if (weights.every((weight) => weight >= 0)) depth = Math.max(depth, dot(weights, [a[2], b[2], c[2]]));
    }
    if (!Number.isFinite(depth)) {
      const offset = (vertex) => Math.hypot(seen[vertex][0], seen[vertex][1]);
      return this.#mesh.positions[seen.reduce((best, _, vertex) => (offset(vertex) < offset(best) ? vertex : best), 0)];
    }
    return this.#centre.map((centre, axis) => centre + this.radius * dot([x, y, depth], this.#axes.map((direction) => direction[axis])));
  }

  #listen() {
    const on = (name, handler) => this.canvas.addEventListener(name, handler);
    const pointers = new Map();
    let travel = 0;
    on("pointerdown", (event) => {
      this.canvas.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, event);
      travel = pointers.size > 1 ? SLIP : 0;
    });
    on("pointermove", (event) => {
      const before = pointers.get(event.pointerId);
      if (!before) return;
      const other = [...pointers.values()].find((pointer) => pointer !== before);
      const gap = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
      if (other) this.#magnify(gap(event, other) / gap(before, other) || 1);
      else this.#turn((event.clientX - before.clientX) / 120, (event.clientY - before.clientY) / 120);
      travel += gap(event, before);
      pointers.set(event.pointerId, event);
    });
    on("pointerup", ({ pointerId, offsetX, offsetY }) => {
      const { clientWidth, clientHeight } = this.canvas;
      if (pointers.delete(pointerId) && travel < SLIP) this.onPick?.(this.#pick((offsetX - clientWidth / 2) / this.#scale, (clientHeight / 2 - offsetY) / this.#scale));
    });
    on("pointercancel", ({ pointerId }) => pointers.delete(pointerId));
    on("wheel", (event) => {
      event.preventDefault();
      this.#magnify(event.deltaY < 0 ? 1.1 : 1 / 1.1);
    });
    on("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key in KEY_TURNS) this.#turn(...KEY_TURNS[event.key].map((step) => step / 6));
      else if (event.key in KEY_ZOOMS) this.#magnify(KEY_ZOOMS[event.key]);
      else if (event.key === "Enter") this.onPick?.(this.#pick(0, 0));
      else return;
      event.preventDefault();
    });
  }
}
