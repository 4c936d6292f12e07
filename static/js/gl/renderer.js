import { Target, texture } from "./buffers.js";
import { Glyphs } from "./glyphs.js";
import { Lens } from "./lens.js";
import { Meshes } from "./meshes.js";
import { Program } from "./program.js";
import { Strokes } from "./strokes.js";

/** Everything that lives on the GPU. A restored context simply gets a new one. */
export class Renderer {
  /** @type {Lens | undefined} */
  #lens;

  /** @param {WebGL2RenderingContext} gl @param {() => void} redraw Called when fetched geometry arrives. */
  constructor(gl, redraw) {
    this.gl = gl;
    this.smooth = new Target(gl, 4);
    this.plain = new Target(gl, 0);
    this.cameraProgram = new Program(gl, "mesh.vertex", "shading", "camera.fragment");
    this.observerProgram = new Program(gl, "mesh.vertex", "shading", "observer.fragment");
    this.meshes = new Meshes(gl, redraw);
    this.glyphs = new Glyphs(gl, redraw);
    this.strokes = new Strokes(gl);
    this.blank = texture(gl);
    gl.enable(gl.DEPTH_TEST);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  /** Made when first needed: most cameras have no lens. */
  get lens() {
    this.#lens ??= new Lens(this.gl);
    return this.#lens;
  }

  /** What both views draw into. Multisampling thousands of thin lines costs more than all the rest. */
  get target() {
    const target = this.glyphs.crowded ? this.plain : this.smooth;
    target.resize(this.gl.drawingBufferWidth, this.gl.drawingBufferHeight);
    return target;
  }
}
