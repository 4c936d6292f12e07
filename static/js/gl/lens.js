/** @import {Frame, Rows} from "../types.js" */
/** @import {Rect} from "./buffers.js" */
import { Geometry, Target, texture } from "./buffers.js";
import { unpackBase64 } from "./packed.js";
import { Program } from "./program.js";
import { matrixOf } from "./vectors.js";

const MASK_PX = 1024;
const MAX_TILE_PX = 3072;
// Barrel distortion enlarges the middle of a tile, so tiles are drawn finer than the picture.
const TILE_OVERSAMPLING = 1.6;

/** A distorted camera's warp mesh and the outline of what it takes in, as the server made them. */
export class Lens {
  key = "";
  /** @type {{clip_from_view: Rows, indices: number}[]} */
  tiles = [];
  /** The x and y of the unit directions that the mask spans. */
  span = [0, 0];

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.program = new Program(gl, "warp.vertex", "warp.fragment");
    this.geometry = new Geometry(gl);
    this.target = new Target(gl, 4);
    this.mask = texture(gl);
    this.tile = texture(gl);
    this.resolved = gl.createFramebuffer();
  }

  /** @param {NonNullable<Frame["warp"]>} warp */
  sync({ key, data }) {
    if (key === this.key || !data) return;
    const { tiles, places, rays, triangles, outline } = unpackBase64(data);
    Object.assign(this, { key, tiles });
    this.geometry.attributes(0, places, 2).attributes(1, rays, 3).indices(triangles);
    this.#drawMask(outline);
  }

  /**
   * Paints the distorted picture into a rectangle.
   * @param {Target} destination @param {Rect} rect @param {Rect} scissor @param {number[]} background
   * @param {(tileFromView: DOMMatrix) => void} drawScene
   */
  paint(destination, rect, scissor, background, drawScene) {
    const { gl, target } = this;
    const scale = Math.min(TILE_OVERSAMPLING, MAX_TILE_PX / Math.max(rect[2], rect[3]));
    /** @type {Rect} */
    const whole = [0, 0, Math.ceil(rect[2] * scale), Math.ceil(rect[3] * scale)];
    if (target.width !== whole[2] || target.height !== whole[3]) {
      target.resize(whole[2], whole[3]);
      gl.bindTexture(gl.TEXTURE_2D, this.tile);
      gl.texImage2D(
        gl.TEXTURE_2D,
        0,
        gl.RGBA8,
        whole[2],
        whole[3],
        0,
        gl.RGBA,
        gl.UNSIGNED_BYTE,
        null,
      );
      gl.bindFramebuffer(gl.FRAMEBUFFER, this.resolved);
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, this.tile, 0);
    }
    let first = 0;
    for (const { clip_from_view, indices } of this.tiles) {
      const tileFromView = matrixOf(clip_from_view);
      target.begin(whole, background, 0);
      drawScene(tileFromView);
      target.copyTo(whole, this.resolved);
      gl.bindFramebuffer(gl.FRAMEBUFFER, destination.framebuffer);
      gl.viewport(...rect);
      gl.scissor(...scissor);
      this.program.use({ u_tile_from_view: tileFromView, u_tile: this.tile });
      gl.disable(gl.DEPTH_TEST);
      this.geometry.draw(gl.TRIANGLES, indices, first);
      gl.enable(gl.DEPTH_TEST);
      first += indices;
    }
  }

  /** @param {Float32Array} outline */
  #drawMask(outline) {
    const { gl } = this;
    const reach = (/** @type {number} */ axis) =>
      Math.max(...outline.filter((_, i) => i % 2 === axis).map(Math.abs));
    // The margin leaves the mask's border empty, so that what is clamped to it is unseen.
    this.span = [1.01 * reach(0), 1.01 * reach(1)];
    const canvas = new OffscreenCanvas(MASK_PX, MASK_PX);
    const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (
      canvas.getContext("2d", { willReadFrequently: true })
    );
    const half = MASK_PX / 2;
    for (let i = 0; i < outline.length; i += 2) {
      pen.lineTo(
        half + (half * outline[i]) / this.span[0],
        half + (half * outline[i + 1]) / this.span[1],
      );
    }
    pen.fill();
    gl.bindTexture(gl.TEXTURE_2D, this.mask);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, canvas);
  }
}
