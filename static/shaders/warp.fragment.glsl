uniform sampler2D u_tile;

in vec3 v_tile;

out vec4 o_color;

void main() {
  o_color = texture(u_tile, v_tile.xy / v_tile.z * 0.5 + 0.5);
}
